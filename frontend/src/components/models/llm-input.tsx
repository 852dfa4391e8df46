import { SlidersHorizontal } from "lucide-react";
import { type ComponentProps, useState } from "react";
import type { ModelChoice } from "@/api/types";
import { IconButton } from "@/components/ui/button";
import { Field, Input, NumberInput } from "@/components/ui/field";
import { Select } from "@/components/ui/select";
import { oneOf } from "@/lib/search";
import { ModelInput } from "./model-input";

const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"] as const;

export type Llm = string | ModelChoice;
export type Tuning = Omit<ModelChoice, "model" | "temperature">;

export const hasParameters = ({ model: _, ...parameters }: ModelChoice) =>
  Object.values(parameters).some((value) => value != null);

export const modelOf = (llm: Llm | null | undefined) =>
  (typeof llm === "string" ? llm : llm?.model)?.trim() ?? "";

/** What to send: nothing while no model is named, so that each persona's own plays. */
export function namedLlm(llm: Llm | null | undefined): Llm | undefined {
  return modelOf(llm) ? (llm ?? undefined) : undefined;
}

type Props = Omit<ComponentProps<typeof ModelInput>, "value" | "onChange"> & {
  value: Llm | null | undefined;
  onChange: (llm: Llm) => void;
};

/** A model's name, with its parameters a click away. */
export function LlmInput({ value, onChange, ...rest }: Props) {
  const choice = value && typeof value === "object" ? value : { model: value ?? "" };
  // A temperature of 0 is the usual one, and not worth the room.
  const [open, setOpen] = useState(hasParameters({ ...choice, temperature: choice.temperature || null }));
  function change(changes: Partial<ModelChoice>) {
    const next = { ...choice, ...changes };
    onChange(hasParameters(next) ? next : next.model);
  }
  return (
    <div className="@container flex min-w-0 flex-col gap-2">
      <div className="flex gap-1">
        <ModelInput
          required={hasParameters(choice)}
          value={choice.model}
          onChange={(model) => change({ model })}
          {...rest}
        />
        <IconButton
          label="Temperature, thinking and more"
          icon={SlidersHorizontal}
          aria-expanded={open}
          onClick={() => setOpen(!open)}
        />
      </div>
      {open && (
        <div className="grid @lg:grid-cols-3 @2xs:grid-cols-2 gap-3 rounded-lg bg-sunken p-3">
          <Field label="Temperature">
            <NumberInput
              min={0}
              max={2}
              placeholder="The persona’s"
              value={choice.temperature}
              onChange={(temperature) => change({ temperature })}
            />
          </Field>
          <TuningFields value={choice} onChange={change} />
        </div>
      )}
    </div>
  );
}

type TuningProps = { value: Tuning; disabled?: boolean; onChange: (changes: Tuning) => void };

/** How long a model may think and write. */
export function EffortFields({ value, disabled, onChange }: TuningProps) {
  return (
    <>
      <Field label="Reasoning effort">
        <Select
          disabled={disabled}
          value={value.reasoning_effort ?? ""}
          onChange={(effort) => onChange({ reasoning_effort: oneOf(effort, EFFORTS) })}
        >
          <option value="">Off where possible</option>
          {EFFORTS.map((effort) => (
            <option key={effort}>{effort}</option>
          ))}
        </Select>
      </Field>
      <Field label="Most output tokens">
        <NumberInput
          disabled={disabled}
          min={1}
          step={1}
          placeholder="Automatic"
          value={value.max_output_tokens}
          onChange={(max_output_tokens) => onChange({ max_output_tokens })}
        />
      </Field>
    </>
  );
}

export function TuningFields({ value, disabled, onChange }: TuningProps) {
  return (
    <>
      <EffortFields value={value} disabled={disabled} onChange={onChange} />
      <Field label="Top p">
        <NumberInput
          disabled={disabled}
          min={0}
          max={1}
          placeholder="Not sent"
          value={value.top_p}
          onChange={(top_p) => onChange({ top_p })}
        />
      </Field>
      <Field label="Service tier">
        <Input
          disabled={disabled}
          autoCapitalize="none"
          placeholder="Such as flex"
          value={value.service_tier ?? ""}
          onChange={({ target }) => onChange({ service_tier: target.value.trim() || undefined })}
        />
      </Field>
      <Field label="Token probabilities">
        <Select
          disabled={disabled}
          value={value.logprobs ? "on" : ""}
          onChange={(on) => onChange({ logprobs: on ? true : undefined })}
        >
          <option value="">Off</option>
          <option value="on">On</option>
        </Select>
      </Field>
    </>
  );
}
