import { Field, NumberInput } from "@/components/ui/field";

type Props = { value: number | null; onChange: (seconds: number | null) => void; disabled?: boolean };

export function TimerField({ value, onChange, disabled }: Props) {
  return (
    <Field label="Seconds per round" hint="A student who takes longer sits out the rest of the stage">
      <NumberInput
        min={1}
        max={3600}
        placeholder="No timer"
        disabled={disabled}
        value={value}
        onChange={(seconds) => onChange(seconds ?? null)}
      />
    </Field>
  );
}
