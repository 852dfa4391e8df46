import { Disclosure } from "@/components/ui/disclosure";
import { Field } from "@/components/ui/field";
import { YamlArea } from "@/components/ui/yaml-area";
import { readMapping } from "@/lib/yaml";
import { type AgentDraftProps, isPersonaDraft } from "./agent-draft";

export function VarsField({ draft, change }: AgentDraftProps) {
  const hint = isPersonaDraft(draft)
    ? "A game’s templates read them as agent.vars. With some, the role, goal and backstory may be left empty."
    : "A game’s templates can tell them to a model that meets this policy, as opponent.vars.";
  return (
    <Disclosure
      title="Variables"
      summary={Object.keys(readMapping(draft.vars).mapping).join(", ") || "For templates"}
    >
      <Field label="Variables in YAML" hint={hint}>
        <YamlArea
          placeholder={"age: 34\ncountry: Kenya"}
          value={draft.vars}
          onChange={(vars) => change({ vars })}
        />
      </Field>
    </Disclosure>
  );
}
