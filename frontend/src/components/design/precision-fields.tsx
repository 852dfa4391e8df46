import { useQuery } from "@tanstack/react-query";
import type { Schemas } from "@/api/client";
import { metricsQuery } from "@/api/metrics";
import { Checkbox, Field, NumberInput } from "@/components/ui/field";
import { Select } from "@/components/ui/select";
import { number, plural } from "@/lib/format";

export type Precision = Schemas["Precision-Input"];

const USUAL = { metric: "cooperation", half_width: 0.05, max_replicates: 100 };

/** Such as "10 replicates", or with a precision "10 to 100 replicates". */
export function describeReplicates(replicates: number, precision?: Precision | null): string {
  const most = precision ? (precision.max_replicates ?? USUAL.max_replicates) : replicates;
  return `${most > replicates ? `${number(replicates)} to ` : ""}${plural(most, "replicate")}`;
}

type SwitchProps = { value?: Precision | null; first: number; onChange: (value: Precision | null) => void };

/** A checkbox for a grid of two columns, and once it is ticked the target's fields. `first` is the first batch. */
export function OptionalPrecision({ value, first, onChange }: SwitchProps) {
  const proposed = first < USUAL.max_replicates ? USUAL : { ...USUAL, max_replicates: 2 * first };
  return (
    <>
      <div className="col-span-2">
        <Checkbox
          label="Play to a precision"
          checked={Boolean(value)}
          onChange={(on) => onChange(on ? proposed : null)}
        />
      </div>
      {value && <PrecisionFields value={value} onChange={onChange} />}
    </>
  );
}

type Props = { value: Precision; fallback?: typeof USUAL; onChange: (value: Precision) => void };

/** Fields for a grid of two columns. An empty one stands for its `fallback`. */
export function PrecisionFields({ value, fallback = USUAL, onChange }: Props) {
  const metric = value.metric ?? fallback.metric;
  const metrics = useQuery(metricsQuery).data ?? [{ name: metric, label: metric }];
  const bind = (name: "half_width" | "max_replicates") => ({
    placeholder: String(fallback[name]),
    value: value[name],
    onChange: (typed: number | undefined) => onChange({ ...value, metric, [name]: typed }),
  });
  return (
    <>
      <Field label="Metric" className="col-span-2">
        <Select value={metric} onChange={(name) => onChange({ ...value, metric: name })}>
          {metrics.map(({ name, label }) => (
            <option key={name} value={name}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
      <Field label="Half-width, ±">
        <NumberInput min={0} {...bind("half_width")} />
      </Field>
      <Field label="Cap for each cell">
        <NumberInput min={1} step={1} {...bind("max_replicates")} />
      </Field>
      <p className="col-span-2 -mt-1 text-muted text-xs">
        Each cell gets 10 more replicates at a time, until its 95% interval is this narrow or it reaches the
        cap.
      </p>
    </>
  );
}
