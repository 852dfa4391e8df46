import { useMutation } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "./button";
import { Dialog } from "./dialog";
import { Notice } from "./notice";

type Props = { what: string; consequence: string; onDelete: () => Promise<unknown> };

/** Asks first. `what` completes "Delete ...". */
export function DeleteButton({ what, consequence, onDelete }: Props) {
  const [asking, setAsking] = useState(false);
  const close = () => setAsking(false);
  const deletion = useMutation({ mutationFn: onDelete, onSuccess: close, meta: { inline: true } });
  return (
    <>
      <IconButton label={`Delete ${what}`} icon={Trash2} onClick={() => setAsking(true)} />
      {asking && (
        <Dialog title={`Delete ${what}?`} description={consequence} onClose={close}>
          {deletion.error && <Notice tone="danger">{deletion.error.message}</Notice>}
          <div className="flex justify-end gap-2">
            <Button onClick={close}>Keep</Button>
            <Button variant="danger" busy={deletion.isPending} onClick={() => deletion.mutate()}>
              Delete
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
