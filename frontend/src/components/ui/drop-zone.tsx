import clsx from "clsx";
import { FileUp } from "lucide-react";
import { type ReactNode, useState } from "react";

type Props = { accept: string; multiple?: boolean; onFiles: (files: File[]) => void; children: ReactNode };

/** Takes files by drop, click or keyboard. The children label it. */
export function DropZone({ accept, multiple, onFiles, children }: Props) {
  const [over, setOver] = useState(false);
  const take = (list: FileList | null) => {
    if (list?.length) onFiles([...list].slice(0, multiple ? undefined : 1));
  };
  return (
    <label
      className={clsx(
        "flex cursor-pointer flex-col items-center gap-2 rounded-lg border border-dashed px-4 py-7 text-center outline-accent hover:bg-sunken has-focus-visible:outline-2",
        over ? "border-accent bg-accent-soft" : "border-line-strong",
      )}
      onDragOver={(event) => {
        event.preventDefault();
        setOver(true);
      }}
      onDragLeave={() => setOver(false)}
      onDrop={(event) => {
        event.preventDefault();
        setOver(false);
        take(event.dataTransfer.files);
      }}
    >
      <FileUp className="size-5 text-muted" strokeWidth={1.5} />
      <span>{children}</span>
      <input
        type="file"
        className="sr-only"
        accept={accept}
        multiple={multiple}
        onChange={({ target }) => {
          take(target.files);
          target.value = ""; // so that a fixed file can be chosen again
        }}
      />
    </label>
  );
}
