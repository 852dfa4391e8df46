export const DOUBLE_CLICK_MS = 500;
const FINGER_PX = 24;

type Press = { event: MouseEvent; control: Element | null; label: string | null | undefined };

/**
 * Drops the second half of a double click or tap when it lands on another button or link than the first, such
 * as one that has taken its place. Pressing the same button twice still counts twice. Returns the way to stop.
 */
export function guardDoubleClicks() {
  let first: Press | undefined;
  let touched = false;

  // Not every phone counts taps in `detail`.
  const repeats = (event: MouseEvent, before: MouseEvent) =>
    event.detail > 1 ||
    (touched &&
      event.timeStamp - before.timeStamp < DOUBLE_CLICK_MS &&
      Math.hypot(event.clientX - before.clientX, event.clientY - before.clientY) < FINGER_PX);

  function onPointerDown(event: PointerEvent) {
    touched = event.pointerType === "touch";
  }

  function onClick(event: MouseEvent) {
    if (event.detail === 0) return; // from the keyboard or a script
    const control = (event.target as Element).closest("button, a");
    const label = control?.textContent;
    if (
      control &&
      first &&
      repeats(event, first.event) &&
      (control !== first.control || label !== first.label)
    ) {
      event.preventDefault();
      event.stopPropagation();
    } else first = { event, control, label };
  }

  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  window.addEventListener("pointerdown", onPointerDown, options);
  window.addEventListener("click", onClick, options);
  return () => listening.abort();
}
