import { distinctName, hasPersona } from "@/api/agents";
import { groupAgents } from "@/api/kinds";
import type { Agent, Design } from "@/api/types";
import type { Previewed } from "@/components/game-settings/game-preview";

export type Player = Previewed & { hasPersona: boolean };
export type PlayerGroup = { title: string; players: Player[] };

/** Everyone a design can name: the roster, its own definitions, and bundled agents that have yet to play. */
export function playerGroups(roster: Agent[], definitions: Design["definitions"], named: string[]) {
  const own = new Map(Object.entries(definitions ?? {}));
  const shared = roster.filter(({ slug }) => !own.has(slug));
  const groups: PlayerGroup[] = groupAgents(shared).map(({ title, agents }) => ({
    title,
    players: agents.map((each) => ({
      slug: each.slug,
      name: distinctName(each, roster),
      hasPersona: hasPersona(each),
    })),
  }));
  const known = new Set(shared.map(({ slug }) => slug));
  const others = [...new Set([...own.keys(), ...named])]
    .filter((slug) => !known.has(slug))
    .map((slug) => {
      const inline = own.get(slug);
      return {
        slug,
        name: inline?.name ?? slug.charAt(0).toUpperCase() + slug.slice(1),
        inline,
        // One that is known only by its slug may have a persona.
        hasPersona: !inline || hasPersona(inline),
      };
    });
  return others.length > 0 ? [...groups, { title: "Not in the roster", players: others }] : groups;
}

/** Finds a player by its slug. One that no group has is named by that slug. */
export function findPlayer(groups: PlayerGroup[], slug: string): Player {
  return (
    groups.flatMap(({ players }) => players).find((each) => each.slug === slug) ?? {
      slug,
      name: slug,
      hasPersona: true,
    }
  );
}
