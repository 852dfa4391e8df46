import clsx from "clsx";
import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "./button";
import { toast } from "./toast";

type Props = {
  label: string;
  text: string;
  /** For a file whose line breaks matter: it scrolls sideways and does not wrap. */
  file?: boolean;
  /** Said in place of a text that is empty. */
  empty?: string;
  /** The text with parts marked. */
  children?: ReactNode;
};

/** Exact text, such as a prompt or a reply, with a way to copy it. */
export function TextBlock({ label, text, file, empty, children }: Props) {
  const [copied, setCopied] = useState<string>();
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(text);
    } catch {
      toast("The browser refused the clipboard. Select the text and copy it.", "caution");
    }
  }
  return (
    <figure aria-label={label} className="min-w-0 rounded-lg bg-sunken">
      <div className="flex items-center justify-between pt-1 pr-1 pl-3">
        <span className="eyebrow">{label}</span>
        <Button
          aria-label={`Copy: ${label}`}
          variant="ghost"
          size="sm"
          icon={copied === text ? Check : Copy}
          onClick={copy}
        />
      </div>
      <pre
        tabIndex={file ? 0 : undefined}
        className={clsx(
          "rounded-b-lg px-3 pb-3 font-mono text-xs leading-relaxed -outline-offset-2",
          file ? "scrolls-sideways [--ground:var(--sunken)]" : "wrap-anywhere whitespace-pre-wrap",
        )}
      >
        {children ?? (text || <i className="text-muted">{empty}</i>)}
      </pre>
    </figure>
  );
}
