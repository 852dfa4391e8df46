import { Tooltip as Radix } from "radix-ui";
import { type ReactElement, type ReactNode, useState } from "react";

type Props = Pick<Radix.TooltipProps, "open" | "onOpenChange"> & {
  content: ReactNode;
  children: ReactElement;
};

export function Tooltip({ content, children, ...state }: Props) {
  return (
    <Radix.Root {...state}>
      <Radix.Trigger asChild>{children}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          sideOffset={6}
          collisionPadding={8}
          className="z-50 max-w-72 rounded-md bg-ink px-2.5 py-1.5 text-surface text-xs leading-relaxed shadow-lg"
        >
          {content}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** A term that explains itself on hover, focus or touch. */
export function Term({ explanation, children }: { explanation: ReactNode; children: ReactNode }) {
  const [open, setOpen] = useState(false);
  // Radix closes a tooltip when the page scrolls, as it does to bring a focused term into view.
  const [held, setHeld] = useState(false);
  return (
    <Tooltip content={explanation} open={open || held} onOpenChange={setOpen}>
      <button
        type="button"
        className="cursor-help text-left underline decoration-line-strong decoration-dotted underline-offset-4 [text-transform:inherit]"
        onFocus={({ target }) => setHeld(target.matches(":focus-visible"))}
        onBlur={() => setHeld(false)}
        onKeyDown={({ key }) => key === "Escape" && setHeld(false)}
        onClick={(event) => {
          event.preventDefault(); // or Radix closes it, and a touch screen never shows it
          setOpen(true);
        }}
      >
        {children}
      </button>
    </Tooltip>
  );
}
