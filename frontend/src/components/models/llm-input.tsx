import { SlidersHorizontal } from "lucide-react";
import { type ComponentProps, useState } from "react";
import type { ModelChoice } from "@/api/types";
import { IconButton } from "@/components/ui/button";
import { Field, NumberInput } from "@/components/ui/field";
import { Select } from "@/components/ui/select";
import { oneOf } from "@/lib/search";
import { ModelInput } from "./model-input";

const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"] as const;

export type Llm = string | ModelChoice;
export type Thinking = Pick<ModelChoice, "reasoning_effort" | "max_output_tokens">;

const hasParameters = ({ model: _, ...parameters }: ModelChoice) =>
  Object.values(parameters).some((value) => value != null);

/** What to send: nothing while no model is named, so that each persona's own plays. */
export function namedLlm(llm: Llm | null | undefined): Llm | undefined {
  return (typeof llm === "string" ? llm : llm?.model)?.trim() ? (llm ?? undefined) : undefined;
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
          label="Temperature, thinking and length"
          icon={SlidersHorizontal}
          aria-expanded={open}
          onClick={() => setOpen(!open)}
        />
      </div>
      {open && (
        <div className="grid @md:grid-cols-3 gap-3 rounded-lg bg-sunken p-3">
          <Field label="Temperature">
            <NumberInput
              min={0}
              max={2}
              placeholder="The persona’s"
              value={choice.temperature}
              onChange={(temperature) => change({ temperature })}
            />
          </Field>
          <ThinkingFields value={choice} onChange={change} />
        </div>
      )}
    </div>
  );
}

type ThinkingProps = { value: Thinking; disabled?: boolean; onChange: (changes: Thinking) => void };

export function ThinkingFields({ value, disabled, onChange }: ThinkingProps) {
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
