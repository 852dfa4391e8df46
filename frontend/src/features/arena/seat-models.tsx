import { type Llm, LlmInput, modelOf } from "@/components/models/llm-input";
import { ModelInput } from "@/components/models/model-input";
import { Checkbox, Field } from "@/components/ui/field";

/** `llmOfB` is undefined while one model plays both seats. */
export type Models = { llm?: Llm; llmOfB?: string };

type Props = Models & {
  /** The model that plays each seated persona when none is named. */
  usual: string[];
  onChange: (models: Models) => void;
};

/** The model for every persona, or one for each seat where both hold a persona. */
export function SeatModels({ llm, llmOfB, usual, onChange }: Props) {
  const both = usual.length === 2;
  const apart = both && llmOfB !== undefined;
  return (
    <div className="flex min-w-0 flex-col gap-3">
      <Field label={apart ? "Model of Player A" : "Model"}>
        <LlmInput
          value={llm}
          placeholder={apart ? usual[0] : [...new Set(usual)].join(" and ")}
          onChange={(llm) => onChange({ llm })}
        />
      </Field>
      {apart && (
        <Field
          label="Model of Player B"
          hint={typeof llm === "object" && "It has the same parameters as A’s."}
        >
          <ModelInput
            value={llmOfB}
            placeholder={modelOf(llm) || usual[1]}
            onChange={(llmOfB) => onChange({ llmOfB })}
          />
        </Field>
      )}
      {both && (
        <Checkbox
          label="A model for each seat"
          checked={apart}
          onChange={(on) => onChange({ llmOfB: on ? "" : undefined })}
        />
      )}
    </div>
  );
}
