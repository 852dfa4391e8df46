import { asOpponent, distinctName, hasPersona, splitPlayer } from "@/api/agents";
import { groupAgents } from "@/api/kinds";
import type { Agent, Design, Opponent } from "@/api/types";
import type { Previewed } from "@/components/game-settings/previewed";

export type Player = Previewed & { hasPersona: boolean; asOpponent?: Opponent };
export type PlayerGroup = { title: string; players: Player[] };

/** Everyone a design can name: the roster, its own definitions, bundled agents, and personas on a named model. */
export function playerGroups(roster: Agent[], definitions: Design["definitions"], named: string[]) {
  const own = new Map(Object.entries(definitions ?? {}));
  const shared = roster.filter(({ slug }) => !own.has(slug));
  const groups: PlayerGroup[] = groupAgents(shared).map(({ title, agents }) => ({
    title,
    players: agents.map((each) => ({
      slug: each.slug,
      name: distinctName(each, roster),
      hasPersona: hasPersona(each),
      asOpponent: asOpponent(each),
    })),
  }));
  const known = new Set(shared.map(({ slug }) => slug));
  const others = [...new Set([...own.keys(), ...named.map((each) => splitPlayer(each).slug)])]
    .filter((slug) => !known.has(slug))
    .map((slug) => {
      const inline = own.get(slug);
      return {
        slug,
        name: inline?.name ?? slug.charAt(0).toUpperCase() + slug.slice(1),
        inline,
        asOpponent: inline && asOpponent(inline),
        // One that is known only by its slug may have a persona.
        hasPersona: !inline || hasPersona(inline),
      };
    });
  groups.push({ title: "Not in the roster", players: others });
  const onModels = [...new Set(named)].flatMap((slug) => {
    const { slug: base, model } = splitPlayer(slug);
    const persona = findPlayer(groups, base);
    return model ? { ...persona, slug, name: `${persona.name} (${model})` } : [];
  });
  return [...groups, { title: "On a named model", players: onModels }].filter(
    ({ players }) => players.length > 0,
  );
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
