import { TuningFields } from "@/components/models/llm-input";
import { ModelInput } from "@/components/models/model-input";
import { Disclosure } from "@/components/ui/disclosure";
import { Field, NumberInput, Textarea } from "@/components/ui/field";
import { Select } from "@/components/ui/select";
import { words } from "@/lib/format";
import { oneOf } from "@/lib/search";
import { type AgentDraftProps, hasVars } from "./agent-draft";

const TEXTS = [
  {
    name: "role",
    rows: 1,
    className: "field-sizing-content resize-none",
    hint: "Who it is. The prompt opens “You are …”.",
    placeholder: "a cautious trader",
  },
  {
    name: "goal",
    rows: 2,
    className: "field-sizing-content min-h-16",
    hint: "What it wants.",
    placeholder: "Earn the most points over the whole match",
  },
  {
    name: "backstory",
    rows: 6,
    className: "field-sizing-content max-h-120 min-h-32",
    hint: "Its context and character.",
    placeholder: "You trust slowly and remember every betrayal.",
  },
] as const;
const PERSONA_TYPES = ["custom", "cooperative", "tit_for_tat", "selfish", "forgiving", "random"] as const;

export function PersonaFields({ draft, change }: AgentDraftProps) {
  const named = draft.model.trim() !== "";
  return (
    <>
      {TEXTS.map(({ name, hint, ...rest }) => (
        <Field key={name} label={words(name)} hint={hint}>
          <Textarea
            required={!hasVars(draft)}
            value={draft[name]}
            onChange={({ target }) => change({ [name]: target.value })}
            {...rest}
          />
        </Field>
      ))}
      <Field
        label="Persona type"
        hint="The rule that a simulation plays and that adherence is measured against. Custom has none."
      >
        <Select
          value={draft.personaType}
          onChange={(type) => change({ personaType: oneOf(type, PERSONA_TYPES) })}
        >
          {PERSONA_TYPES.map((type) => (
            <option key={type} value={type}>
              {words(type)}
            </option>
          ))}
        </Select>
      </Field>
      <div className="grid grid-cols-[2fr_1fr] gap-4">
        <Field label="Model" hint="Empty for the server’s default.">
          <ModelInput value={draft.model} onChange={(model) => change({ model })} />
        </Field>
        <Field label="Temperature" hint="0 to 2.">
          <NumberInput
            min={0}
            max={2}
            placeholder="0"
            value={draft.temperature}
            onChange={(temperature) => change({ temperature })}
          />
        </Field>
      </div>
      <Disclosure title="Thinking, length and more" summary={named ? undefined : "Needs a model"}>
        <div className="grid grid-cols-2 gap-4">
          <TuningFields
            disabled={!named}
            value={draft.tuning ?? {}}
            onChange={(changes) => change({ tuning: { ...draft.tuning, ...changes } })}
          />
        </div>
      </Disclosure>
      <Disclosure title="Your own system prompt" summary={draft.override.trim() ? "In use" : undefined}>
        <Field
          label="System prompt override"
          hint="Sent as the whole system prompt, in place of the three texts above."
        >
          <Textarea
            className="field-sizing-content max-h-120 min-h-24 font-mono sm:text-xs"
            value={draft.override}
            onChange={({ target }) => change({ override: target.value })}
          />
        </Field>
      </Disclosure>
    </>
  );
}
