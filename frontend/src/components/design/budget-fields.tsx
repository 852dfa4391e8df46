import { Field, NumberInput } from "@/components/ui/field";

export type Budget = { budget_usd?: number | null; budget_calls?: number | null };

/** Two fields for a grid. An emptied one gives null, which lifts its limit. */
export function BudgetFields({ value, onChange }: { value: Budget; onChange: (changes: Budget) => void }) {
  const bind = (name: keyof Budget) => ({
    min: 0,
    placeholder: "No limit",
    value: value[name],
    onChange: (limit: number | undefined) => onChange({ [name]: limit ?? null }),
  });
  return (
    <>
      <Field label="Budget in dollars">
        <NumberInput {...bind("budget_usd")} />
      </Field>
      <Field label="Budget in calls">
        <NumberInput {...bind("budget_calls")} step={1} />
      </Field>
    </>
  );
}
