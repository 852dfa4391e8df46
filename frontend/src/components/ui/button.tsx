import clsx from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { Tooltip } from "./tooltip";

const VARIANTS = {
  primary: "border-transparent bg-accent text-on-accent hover:brightness-110",
  secondary: "border-line-strong/70 bg-surface text-ink hover:bg-sunken",
  ghost: "border-transparent text-muted hover:bg-sunken hover:text-ink",
  danger: "border-danger/40 bg-danger-soft text-danger hover:border-danger",
};
const SIZES = {
  sm: "h-7 gap-1.5 px-2 text-xs",
  md: "h-9 gap-2 px-3 text-sm",
  lg: "h-11 gap-2 px-6 text-base",
  icon: "size-9",
};

type Variant = keyof typeof VARIANTS;
type Size = keyof typeof SIZES;

/** For a link that looks like a button. */
export function buttonStyle(variant: Variant = "secondary", size: Size = "md") {
  return clsx(
    "inline-flex shrink-0 items-center justify-center whitespace-nowrap rounded-md border font-medium disabled:opacity-45 [&>svg]:size-4 [&>svg]:shrink-0",
    VARIANTS[variant],
    SIZES[size],
  );
}

type Props = ComponentProps<"button"> & { variant?: Variant; size?: Size; icon?: LucideIcon; busy?: boolean };

export function Button({ variant, size, icon: Icon, busy, disabled, className, children, ...rest }: Props) {
  return (
    <button
      type="button"
      disabled={disabled || busy}
      className={clsx(buttonStyle(variant, size), className)}
      {...rest}
    >
      {busy ? <LoaderCircle className="motion-safe:animate-spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: Props & { label: string; icon: LucideIcon }) {
  return (
    <Tooltip content={label}>
      <Button aria-label={label} variant="ghost" size="icon" {...rest} />
    </Tooltip>
  );
}
