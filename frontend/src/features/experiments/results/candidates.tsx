import { useQuery } from "@tanstack/react-query";
import { agentsQuery, definesRule, distinctName, hasPersona, isOwn } from "@/api/agents";
import type { Experiment } from "@/api/experiments";
import { libraryQuery } from "@/api/library";
import { policiesQuery } from "@/api/policies";
import { Checkbox } from "@/components/ui/field";
import { Select } from "@/components/ui/select";

/** The policies beyond the standard candidates, by where they are found. A slug is listed once, as it is read. */
function useOtherPolicies({ design }: Experiment) {
  const standard = useQuery(policiesQuery).data ?? [];
  const roster = useQuery(agentsQuery).data ?? [];
  const library = useQuery(libraryQuery).data ?? [];
  const sources = {
    "This experiment": Object.entries(design?.definitions ?? {})
      .filter(([, agent]) => !hasPersona(agent) && !isOwn(agent))
      .map(([slug, { name }]) => ({ slug, name })),
    Roster: roster
      .filter(definesRule)
      .map((agent) => ({ slug: agent.slug, name: distinctName(agent, roster) })),
    Library: library,
  };
  const seen = new Set(standard.map(({ name }) => name.toLowerCase()));
  return Object.entries(sources).flatMap(([source, policies]) =>
    policies.flatMap(({ slug, name }) => {
      if (seen.has(slug)) return [];
      seen.add(slug);
      return { source, slug, name };
    }),
  );
}

type Props = {
  experiment: Experiment;
  chosen: string[];
  onChange: (candidates: string[]) => void;
};

/** The strategies to fit: the standard ones, and any other policy. */
export function Candidates({ experiment, chosen, onChange }: Props) {
  const others = useOtherPolicies(experiment);
  const standard = useQuery(policiesQuery).data ?? [];
  const added = chosen.filter((each) => !standard.some(({ name }) => name === each));
  const listed = [
    ...standard.map(({ name, rule_text }) => ({ slug: name, name, about: rule_text ?? undefined })),
    ...added.map((slug) => ({
      slug,
      name: others.find((each) => each.slug === slug)?.name ?? slug,
      about: slug,
    })),
  ];
  const offered = others.filter(({ slug }) => !chosen.includes(slug));
  return (
    <fieldset className="min-w-0">
      <legend className="mb-2 text-muted text-xs">Candidates</legend>
      <div className="flex flex-wrap items-center gap-x-5 gap-y-2">
        {listed.map(({ slug, name, about }) => (
          <Checkbox
            key={slug}
            label={<span title={about}>{name}</span>}
            checked={chosen.includes(slug)}
            disabled={chosen.length === 1 && chosen.includes(slug)}
            onChange={(on) => onChange(on ? [...chosen, slug] : chosen.filter((each) => each !== slug))}
          />
        ))}
        <Select
          aria-label="Add a candidate"
          className="w-48"
          value=""
          onChange={(slug) => onChange([...chosen, slug])}
        >
          <option value="">Add a candidate…</option>
          {[...new Set(offered.map(({ source }) => source))].map((title) => (
            <optgroup key={title} label={title}>
              {offered.map(
                ({ source, slug, name }) =>
                  source === title && (
                    <option key={slug} value={slug}>
                      {name}
                    </option>
                  ),
              )}
            </optgroup>
          ))}
        </Select>
      </div>
    </fieldset>
  );
}
