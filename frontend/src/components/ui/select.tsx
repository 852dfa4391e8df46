import clsx from "clsx";
import { ChevronDown } from "lucide-react";
import type { ComponentProps } from "react";
import { CONTROL, useField } from "./field";

type Props = Omit<ComponentProps<"select">, "onChange"> & { onChange: (value: string) => void };

/** The browser's own select, which is the best one on a phone and for a screen reader. */
export function Select({ className, onChange, ...rest }: Props) {
  return (
    <div className={clsx("relative min-w-0", className)}>
      <select
        {...useField()}
        className={clsx(CONTROL, "h-9 appearance-none truncate pr-8")}
        onChange={({ target }) => onChange(target.value)}
        {...rest}
      />
      <ChevronDown className="pointer-events-none absolute top-2.5 right-2.5 size-4 text-muted" />
    </div>
  );
}
