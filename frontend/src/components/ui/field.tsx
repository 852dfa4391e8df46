import clsx from "clsx";
import { type ComponentProps, createContext, type ReactNode, use, useId, useState } from "react";

const FieldContext = createContext<{ id?: string; "aria-describedby"?: string }>({});

/** The props that tie a control to the Field around it. */
export function useField() {
  return use(FieldContext);
}

export const CONTROL =
  "w-full min-w-0 rounded-md border border-line-strong bg-surface px-2.5 text-ink -outline-offset-1 placeholder:text-muted/80 user-invalid:border-danger disabled:opacity-50 max-sm:text-base";

type FieldProps = { label: ReactNode; hint?: ReactNode; className?: string; children: ReactNode };

/** Labels the one Input, NumberInput, Textarea or Select inside it. */
export function Field({ label, hint, className, children }: FieldProps) {
  const id = useId();
  const hintId = hint ? `${id}-hint` : undefined;
  return (
    <div className={clsx("flex min-w-0 flex-col gap-1.5", className)}>
      <label htmlFor={id} className="font-medium text-[0.8125rem]">
        {label}
      </label>
      <FieldContext value={{ id, "aria-describedby": hintId }}>{children}</FieldContext>
      {hint && (
        <p id={hintId} className="text-muted text-xs">
          {hint}
        </p>
      )}
    </div>
  );
}

export function Input({ className, ...rest }: ComponentProps<"input">) {
  return <input {...useField()} className={clsx(CONTROL, "h-9", className)} {...rest} />;
}

export function Textarea({ className, ...rest }: ComponentProps<"textarea">) {
  return <textarea {...useField()} className={clsx(CONTROL, "py-2 leading-relaxed", className)} {...rest} />;
}

type NumberProps = Omit<ComponentProps<"input">, "value" | "onChange"> & {
  value: number | null | undefined;
  /** Undefined while the box is empty. */
  onChange: (value: number | undefined) => void;
};

export function NumberInput({ value, onChange, ...rest }: NumberProps) {
  // What was typed is kept while it means the same number, so that "0.0" can go on to "0.05".
  const [typed, setTyped] = useState("");
  const read = (text: string) => (text === "" ? undefined : Number(text));
  return (
    <Input
      type="number"
      step="any"
      value={read(typed) === (value ?? undefined) ? typed : (value ?? "")}
      onChange={({ target }) => {
        setTyped(target.value);
        onChange(read(target.value));
      }}
      {...rest}
    />
  );
}

type CheckboxProps = Omit<ComponentProps<"input">, "onChange"> & {
  label: ReactNode;
  onChange: (checked: boolean) => void;
};

export function Checkbox({ label, onChange, ...rest }: CheckboxProps) {
  return (
    <label className="flex items-start gap-2 has-disabled:text-muted">
      <input
        type="checkbox"
        className="mt-0.5 size-4 shrink-0"
        onChange={({ target }) => onChange(target.checked)}
        {...rest}
      />
      <span>{label}</span>
    </label>
  );
}
