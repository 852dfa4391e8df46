/** The user's own functions and servers, which only a process that has them can play. */
import { useQuery } from "@tanstack/react-query";
import { agentsQuery, isOwn } from "./agents";
import { presenceOf } from "./kinds";
import { type Match, type OwnAgent, SEATS } from "./types";

/** The own agents of a match by slug, as an experiment lists its own. */
export function ownAgentsOf({ players }: Match): Record<string, OwnAgent> {
  return Object.fromEntries(
    SEATS.flatMap((seat) => {
      const { slug, agent } = players[seat];
      return isOwn(agent) ? [[slug, agent]] : [];
    }),
  );
}

/** The slugs of those that this server lacks, and of those that it has as other code than played. */
export function useOwnAgents(played: Record<string, OwnAgent>) {
  const entries = Object.entries(played);
  const roster = useQuery({ ...agentsQuery, enabled: entries.length > 0 }).data;
  const slugsOf = (wanted: ReturnType<typeof presenceOf>) =>
    entries.flatMap(([slug, agent]) => (roster && presenceOf(slug, agent, roster) === wanted ? slug : []));
  return { absent: slugsOf("absent"), changed: slugsOf("changed") };
}
