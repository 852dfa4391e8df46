import { Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { IconButton } from "./button";
import { ConfirmDialog } from "./confirm-dialog";

type Props = { what: string; consequence: string; onDelete: () => Promise<unknown>; children?: ReactNode };

/** Asks first. `what` completes "Delete ...", and the children go inside the question. */
export function DeleteButton({ what, consequence, onDelete, children }: Props) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <IconButton label={`Delete ${what}`} icon={Trash2} onClick={() => setAsking(true)} />
      {asking && (
        <ConfirmDialog
          title={`Delete ${what}?`}
          description={consequence}
          yes="Delete"
          no="Keep"
          onConfirm={onDelete}
          onClose={() => setAsking(false)}
        >
          {children}
        </ConfirmDialog>
      )}
    </>
  );
}
