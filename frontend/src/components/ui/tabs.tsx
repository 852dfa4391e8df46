import { Tabs as Radix } from "radix-ui";
import type { ReactNode } from "react";

type Props<T extends string> = {
  label: string;
  value: T;
  onChange: (value: T) => void;
  tabs: readonly { value: T; label: ReactNode }[];
  /** The chosen tab's content. */
  children: ReactNode;
};

export function Tabs<T extends string>({ label, value, onChange, tabs, children }: Props<T>) {
  return (
    <Radix.Root value={value} onValueChange={(next) => onChange(next as T)} className="min-w-0">
      <Radix.List aria-label={label} className="flex flex-wrap shadow-[inset_0_-1px_var(--line)]">
        {tabs.map((tab) => (
          <Radix.Trigger
            key={tab.value}
            value={tab.value}
            className="h-10 shrink-0 border-transparent border-b-2 px-2 sm:px-3 font-medium text-muted -outline-offset-4 hover:text-ink aria-selected:border-accent aria-selected:text-ink"
          >
            {tab.label}
          </Radix.Trigger>
        ))}
      </Radix.List>
      <Radix.Content value={value} className="mt-4 flex flex-col gap-4 rounded-lg">
        {children}
      </Radix.Content>
    </Radix.Root>
  );
}
