import clsx from "clsx";
import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Button } from "./button";
import { DOUBLE_CLICK_MS } from "./double-click";

type Props = {
  title: string;
  description: ReactNode;
  onClose: () => void;
  wide?: boolean;
  children: ReactNode;
};

/** For `onOpenAutoFocus`. Otherwise the first button, which closes the view, takes the focus and the space bar. */
export function focusItself(event: Event) {
  event.preventDefault();
  (event.currentTarget as HTMLElement).focus();
}

/** Open for as long as it is rendered. */
export function Dialog({ title, description, onClose, wide, children }: Props) {
  const [opener] = useState(() => document.activeElement);
  const [openedAt] = useState(() => performance.now());
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-40 grid grid-cols-1 items-start justify-items-center overflow-y-auto bg-scrim p-3 sm:py-[8vh]">
          <Radix.Content
            data-modal
            onOpenAutoFocus={focusItself}
            // The second half of a double click on the opener lands outside.
            onPointerDownOutside={(event) =>
              performance.now() - openedAt < DOUBLE_CLICK_MS && event.preventDefault()
            }
            onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
            className={clsx(
              "flex w-full flex-col gap-4 rounded-xl border bg-surface p-4 shadow-2xl outline-none sm:p-5",
              wide ? "max-w-6xl" : "max-w-xl",
            )}
          >
            <div className="flex items-start justify-between gap-4">
              <div className="wrap-anywhere min-w-0">
                <Radix.Title className="font-semibold text-lg tracking-tight">{title}</Radix.Title>
                <Radix.Description className="mt-0.5 text-muted">{description}</Radix.Description>
              </div>
              <Button aria-label="Close" variant="ghost" size="icon" icon={X} onClick={onClose} />
            </div>
            {children}
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}
