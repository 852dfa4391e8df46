import { splitPlayer } from "@/api/agents";
import type { AgentInput } from "@/api/types";
import { Field } from "@/components/ui/field";
import { Select } from "@/components/ui/select";
import type { Situation } from "./prompts";

/** A persona in its seat, by its slug or by a definition that is not in the roster. */
export type Previewed = { slug: string; name: string; inline?: AgentInput } & Pick<
  Situation,
  "seat" | "opponent"
>;

export const situationOf = ({ slug, inline, seat, opponent }: Previewed): Situation => ({
  agent: inline ?? splitPlayer(slug).slug,
  seat,
  opponent,
});

type Props = { personas: Previewed[]; value: Previewed; onChange: (position: number) => void };

export function PreviewAs({ personas, value, onChange }: Props) {
  return (
    <Field label="Preview as">
      <Select value={personas.indexOf(value)} onChange={(position) => onChange(Number(position))}>
        {[...personas.entries()].map(([position, { name, seat }]) => (
          <option key={position} value={position}>
            {seat === "b" ? `${name}, in seat B` : name}
          </option>
        ))}
      </Select>
    </Field>
  );
}
