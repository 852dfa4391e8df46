// @vitest-environment jsdom
import { expect, onTestFinished, test } from "vitest";
import { guardDoubleClicks } from "./double-click";

type Press = { on: string; at: number; detail?: number; pointerType?: string };

/** The labels of the buttons that hear their click. */
function heard(...presses: Press[]) {
  onTestFinished(guardDoubleClicks());
  const labels: string[] = [];
  let button: HTMLElement | undefined;
  for (const { on, at, detail = 1, pointerType = "mouse" } of presses) {
    if (button?.textContent !== on) {
      button = Object.assign(document.createElement("button"), {
        textContent: on,
        onclick: () => labels.push(on),
      });
      document.body.replaceChildren(button);
    }
    button.dispatchEvent(new PointerEvent("pointerdown", { bubbles: true, pointerType }));
    const click = new MouseEvent("click", { bubbles: true, detail });
    button.dispatchEvent(Object.defineProperty(click, "timeStamp", { value: at }));
  }
  return labels;
}

test("a double or triple click does not reach the button that took the first one's place", () => {
  const again = [2, 3].map((detail) => ({ on: "Rematch", at: 100 * detail, detail }));
  expect(heard({ on: "Cancel", at: 0 }, ...again)).toEqual(["Cancel"]);
});

test("nor does a double tap that the phone does not count, while a later tap does", () => {
  const tap = (on: string, at: number) => ({ on, at, pointerType: "touch" });
  expect(heard(tap("Cancel", 0), tap("Rematch", 400), tap("Resume", 900))).toEqual(["Cancel", "Resume"]);
});

test("one button can be pressed twice in a row", () => {
  expect(heard({ on: "Next", at: 0 }, { on: "Next", at: 100, detail: 2 })).toEqual(["Next", "Next"]);
});
