import { useState } from "react";
import { number } from "@/lib/format";

/** Says when a reply goes on out of sight, since its last words may change the move. */
export function ReplyBox({ round, text }: { round: number; text: string }) {
  const [goesOn, setGoesOn] = useState(false);
  const measure = (box: HTMLElement | null) => {
    if (box) setGoesOn(box.scrollHeight - box.scrollTop - box.clientHeight > 16);
  };
  return (
    <>
      <p className="flex justify-between gap-3 text-muted text-xs">
        <span>Asked in round {number(round)}</span>
        {goesOn && <span className="font-medium text-caution">Scroll to read it all</span>}
      </p>
      <section
        ref={measure}
        aria-label="Reply"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        dir="auto"
        className="wrap-anywhere flex-1 overflow-y-auto whitespace-pre-wrap rounded-lg bg-sunken p-4 text-base leading-relaxed"
        onScroll={({ currentTarget }) => measure(currentTarget)}
      >
        {text.trim() ? text : <i className="text-muted">The reply has no text.</i>}
      </section>
    </>
  );
}
