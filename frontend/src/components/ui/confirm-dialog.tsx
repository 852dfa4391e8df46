import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "./button";
import { Dialog } from "./dialog";
import { Notice } from "./notice";

type Props = {
  title: string;
  description: ReactNode;
  /** The labels of the two answers. */
  yes: string;
  no: string;
  variant?: "danger" | "primary";
  onConfirm: () => Promise<unknown>;
  onClose: () => void;
  children?: ReactNode;
};

/** Asks before something that costs money or cannot be undone. It stays open to show a refusal. */
export function ConfirmDialog({ yes, no, variant = "danger", onConfirm, children, ...dialog }: Props) {
  const action = useMutation({ mutationFn: onConfirm, onSuccess: dialog.onClose, meta: { inline: true } });
  return (
    <Dialog {...dialog}>
      {children}
      {action.error && <Notice tone="danger">{action.error.message}</Notice>}
      <div className="flex justify-end gap-2">
        <Button onClick={dialog.onClose}>{no}</Button>
        <Button variant={variant} busy={action.isPending} onClick={() => action.mutate()}>
          {yes}
        </Button>
      </div>
    </Dialog>
  );
}
