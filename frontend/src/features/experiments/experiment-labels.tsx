import type { Experiment } from "@/api/experiments";
import { describeReplicates } from "@/components/design/precision-fields";
import { levelNames } from "@/components/game-settings/factors";
import { OriginBadge, SimulatedBadge, StatusBadge } from "@/components/runs/status-badge";

import { plural } from "@/lib/format";

export function ExperimentBadges({ experiment }: { experiment: Experiment }) {
  return (
    <>
      <StatusBadge status={experiment.status} />
      {experiment.simulated && <SimulatedBadge />}
      {experiment.imported && <OriginBadge origin="imported" />}
    </>
  );
}

export const isRoundRobin = ({ design }: Experiment) => design !== null && !design.opponents && !design.pairs;

/** Such as "2 agents × 5 opponents × 2 levels of noise × 10 replicates". */
export function describeDesign({ design, room }: Experiment): string {
  if (room) return "Played by a class in a room, stage by stage";
  if (!design) return "Games played elsewhere";
  const { agents, opponents, pairs, factors, replicates, precision } = design;
  const pairings = pairs
    ? plural(pairs.length, "pair")
    : opponents
      ? `${plural(agents.length, "agent")} × ${plural(opponents.length, "opponent")}`
      : `Round robin of ${plural(agents.length, "agent")}`;
  const crossed = Object.entries(factors).map(([name, levels]) =>
    name === "llm"
      ? plural(levelNames(levels).length, "model")
      : `${plural(levelNames(levels).length, "level")} of ${name.replaceAll("_", " ")}`,
  );
  return [pairings, ...crossed, describeReplicates(replicates, precision)].join(" × ");
}
