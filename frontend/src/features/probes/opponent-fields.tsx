import { Disclosure } from "@/components/ui/disclosure";
import { Field, Input } from "@/components/ui/field";
import { YamlArea } from "@/components/ui/yaml-area";

/** `vars` is YAML. */
export type OpponentDraft = { name: string; vars: string };

type Props = { value: OpponentDraft; onChange: (value: OpponentDraft) => void };

/** No agent sits opposite in a probe, so this is what its templates are told of one. */
export function OpponentFields({ value, onChange }: Props) {
  return (
    <Disclosure title="Opponent" summary={value.name.trim() || "what the templates may say of it"}>
      <div className="grid items-start gap-4 sm:grid-cols-2">
        <Field label="Opponent’s name" hint="Templates read it as opponent.name.">
          <Input
            placeholder="Opponent"
            value={value.name}
            onChange={({ target }) => onChange({ ...value, name: target.value })}
          />
        </Field>
        <Field label="Opponent’s variables in YAML" hint="Templates read them as opponent.vars.">
          <YamlArea
            placeholder="country: Kenya"
            value={value.vars}
            onChange={(vars) => onChange({ ...value, vars })}
          />
        </Field>
      </div>
    </Disclosure>
  );
}
