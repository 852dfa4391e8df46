import { Maximize, X } from "lucide-react";
import { Dialog } from "radix-ui";
import { type ReactNode, useEffect } from "react";
import { Button, IconButton } from "@/components/ui/button";
import { focusItself } from "@/components/ui/dialog";
import { toast } from "@/components/ui/toast";

type Props = { title: string; onExit: () => void; children: ReactNode };

function leaveFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
}

function toggleFullScreen() {
  if (document.fullscreenElement) leaveFullScreen();
  else
    document.documentElement
      .requestFullscreen()
      .catch(() => toast("The browser refused full screen.", "caution"));
}

/** The match alone, over the whole window. */
export function Projector({ title, onExit, children }: Props) {
  useEffect(() => leaveFullScreen, []);
  return (
    <Dialog.Root open onOpenChange={onExit}>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-30 overflow-y-auto bg-canvas">
          <Dialog.Content
            aria-describedby={undefined}
            onInteractOutside={(event) => event.preventDefault()}
            onOpenAutoFocus={focusItself}
            className="flex min-h-full flex-col gap-4 px-4 pt-2 pb-4 outline-none sm:px-6 sm:pb-6"
          >
            <div className="-mb-2 flex items-center gap-2">
              <img src="/favicon.svg" alt="" className="size-5" />
              <Dialog.Title className="min-w-0 flex-1 truncate font-medium text-base text-muted">
                {title}
              </Dialog.Title>
              <p className="mr-2 text-muted text-xs max-md:hidden">Space plays and pauses · ← → step</p>
              {document.fullscreenEnabled && (
                <IconButton label="Full screen" icon={Maximize} onClick={toggleFullScreen} />
              )}
              <Button variant="ghost" icon={X} onClick={onExit}>
                Exit
              </Button>
            </div>
            {children}
          </Dialog.Content>
        </Dialog.Overlay>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
