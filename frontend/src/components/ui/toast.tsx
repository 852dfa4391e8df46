import { X } from "lucide-react";
import { useSyncExternalStore } from "react";
import type { Tone } from "./badge";
import { Button } from "./button";
import { Notice } from "./notice";

type Toast = { message: string; tone: Tone };

let shown: Toast[] = [];
const listeners = new Set<() => void>();

function show(toasts: Toast[]) {
  shown = toasts;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

const dismiss = (one: Toast) => show(shown.filter((each) => each !== one));

/** An error stays until it is dismissed; anything else goes by itself. */
export function toast(message: string, tone: Tone = "accent") {
  const one = { message, tone };
  show([...shown.filter((each) => each.message !== message).slice(-2), one]);
  if (tone !== "danger") setTimeout(() => dismiss(one), 4000);
}

export function Toasts() {
  const toasts = useSyncExternalStore(subscribe, () => shown);
  return (
    <div aria-live="polite" className="fixed right-4 bottom-4 z-50 ml-4 flex max-w-md flex-col gap-2">
      {toasts.map((each) => (
        <div key={each.message} className="pointer-events-auto rounded-lg shadow-lg">
          <Notice
            tone={each.tone}
            action={
              <Button aria-label="Dismiss" variant="ghost" size="sm" icon={X} onClick={() => dismiss(each)} />
            }
          >
            {each.message}
          </Notice>
        </div>
      ))}
    </div>
  );
}
