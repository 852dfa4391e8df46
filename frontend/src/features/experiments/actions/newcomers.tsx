import { useQuery } from "@tanstack/react-query";
import { agentsQuery } from "@/api/agents";
import type { Design } from "@/api/types";
import { OnModel } from "@/components/design/on-model";
import { findPlayer, playerGroups } from "@/components/design/players";
import { Disclosure } from "@/components/ui/disclosure";
import { ToggleChip } from "@/components/ui/toggle-chip";

type Props = {
  title: string;
  definitions: Design["definitions"];
  present: string[];
  chosen: string[];
  onChange: (slugs: string[]) => void;
};

/** Chooses players to join those that are `present`. */
export function Newcomers({ title, definitions, present, chosen, onChange }: Props) {
  const roster = useQuery(agentsQuery).data ?? [];
  const groups = playerGroups(roster, definitions, [...present, ...chosen]);
  const offered = [...new Set([...roster.map(({ slug }) => slug), ...chosen])].filter(
    (slug) => !present.includes(slug),
  );
  const add = (slug: string) => present.includes(slug) || onChange([...new Set([...chosen, slug])]);
  return (
    <Disclosure title={title} summary={chosen.length > 0 && `${chosen.length} chosen`}>
      <div className="flex flex-wrap gap-1.5">
        {offered.map((slug) => {
          const on = chosen.includes(slug);
          return (
            <ToggleChip
              key={slug}
              on={on}
              onClick={() => (on ? onChange(chosen.filter((each) => each !== slug)) : add(slug))}
            >
              {findPlayer(groups, slug).name}
            </ToggleChip>
          );
        })}
      </div>
      <OnModel groups={groups} onAdd={add} />
    </Disclosure>
  );
}
