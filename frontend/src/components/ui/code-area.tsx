import clsx from "clsx";
import type { ComponentProps } from "react";
import { Textarea } from "./field";

type Props = Omit<ComponentProps<"textarea">, "onChange"> & { onChange: (text: string) => void };

/** For text in which every character counts, such as a template. It grows with its text. */
export function CodeArea({ className, onChange, ...rest }: Props) {
  return (
    <Textarea
      spellCheck={false}
      autoCapitalize="none"
      autoCorrect="off"
      className={clsx(
        "field-sizing-content max-h-120 min-h-14 font-mono aria-invalid:border-danger sm:text-xs",
        className,
      )}
      onChange={({ target }) => onChange(target.value)}
      {...rest}
    />
  );
}

/** Types into a box where its cursor stands, and returns all of its text. */
export function insertAtCursor(box: HTMLTextAreaElement, text: string): string {
  box.setRangeText(text, box.selectionStart, box.selectionEnd, "end");
  box.focus();
  return box.value;
}
