import { Link } from "@tanstack/react-router";
import { Field } from "@/components/ui/field";
import { Select } from "@/components/ui/select";
import { plural, words } from "@/lib/format";
import { EVERY_LEVEL, EVERYONE, type Slice } from "./slice";
import { useChoices } from "./use-choices";

export function SliceControls({ experiment, slice }: { experiment: number; slice: Slice }) {
  const [, choose] = useChoices();
  const { players, quality } = slice.results;
  const hasOpponents = players.some((player) => player.opponent_only);
  return (
    <div className="flex flex-wrap items-end gap-3">
      <Field label="Results of" className="w-40 max-sm:grow sm:w-52">
        <Select value={slice.agent ?? ""} onChange={(agent) => choose({ agent: agent || undefined })}>
          <option value="">Every agent</option>
          {hasOpponents && <option value={EVERYONE}>Agents and opponents</option>}
          {players
            .map(({ slug }) => slug)
            .sort(slice.inOrder)
            .map((slug) => (
              <option key={slug} value={slug}>
                {slice.nameOf(slug)}
              </option>
            ))}
        </Select>
      </Field>
      {slice.factors.map((factor) => (
        <Field
          key={factor.name}
          label={factor.name === "llm" ? "Model" : words(factor.name)}
          className="w-40 max-sm:grow"
        >
          <Select
            value={factor.position}
            onChange={(position) =>
              choose({ at: { ...slice.at, [factor.name]: factor.levels[Number(position)]?.id ?? null } })
            }
          >
            {factor.canSplit && <option value={EVERY_LEVEL}>Split by level</option>}
            {factor.levels.map(({ key, label }, position) => (
              <option key={key} value={position}>
                {label}
              </option>
            ))}
          </Select>
        </Field>
      ))}
      <p className="mb-2 ml-auto text-muted">
        <Link to="/matches" search={{ experiment }} className="link">
          {plural(quality.completed, "completed match", "completed matches")}
        </Link>{" "}
        in all
      </p>
    </div>
  );
}
