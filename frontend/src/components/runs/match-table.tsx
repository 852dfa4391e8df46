import { Link } from "@tanstack/react-router";

import { type Match, SEATS } from "@/api/types";
import { MoveStrip } from "@/components/moves/move-strip";
import { MetricLabel } from "@/components/results/metric-label";
import { Table, Td, Th } from "@/components/ui/table";
import { ago, number, percent } from "@/lib/format";
import { OriginBadge, SimulatedBadge, StatusBadge } from "./status-badge";

/** A row a match, with a line for each seat. It drops columns to fit its container. */
export function MatchTable({ label, matches }: { label: string; matches: Match[] }) {
  return (
    <div className="@container">
      <Table label={label}>
        <thead>
          <tr>
            <Th>Match</Th>
            <Th className="@max-lg:hidden w-full">Moves</Th>
            <Th numeric>Score</Th>
            <Th numeric className="@max-3xl:hidden">
              <MetricLabel name="cooperation" />
            </Th>
            <Th numeric className="@max-3xl:hidden">
              Rounds
            </Th>
            <Th>Status</Th>
            <Th numeric className="@max-4xl:hidden">
              Started
            </Th>
          </tr>
        </thead>
        <tbody>
          {matches.map((match) => (
            <Row key={match.id} match={match} />
          ))}
        </tbody>
      </Table>
    </div>
  );
}

function Row({ match }: { match: Match }) {
  const { players, game } = match;
  const length = match.status !== "completed" && !game.stop_probability ? game.rounds : 0;
  return (
    <tr className="relative leading-6 hover:bg-sunken/60">
      <Td className="@max-lg:w-full @max-lg:max-w-0">
        <Link
          to="/matches/$id"
          params={{ id: String(match.id) }}
          aria-label={`Match ${match.id}: ${players.a.name} vs ${players.b.name}`}
          className="flex items-center gap-3 after:absolute after:inset-0"
        >
          <span className="@max-lg:hidden min-w-8 text-muted text-xs tabular-nums">#{match.id}</span>
          <span className="@lg:max-w-64 @lg:min-w-32 min-w-0">
            {SEATS.map((seat) => (
              <span key={seat} className="block truncate">
                <span className="font-medium">{players[seat].name}</span>
                {/* A persona on a named model has it in its name. */}
                {!players[seat].persona_slug && (
                  <span className="ml-2 text-muted text-xs">{players[seat].model?.model}</span>
                )}
              </span>
            ))}
          </span>
        </Link>
      </Td>
      <Td className="@max-lg:hidden">
        <div className="flex flex-col gap-2.5">
          {SEATS.map((seat) => (
            <MoveStrip key={seat} moves={match[`moves_${seat}`]} length={length} className="h-3.5 w-full" />
          ))}
        </div>
      </Td>
      <Td numeric className="font-medium">
        {SEATS.map((seat) => (
          <div key={seat}>{number(match[`score_${seat}`])}</div>
        ))}
      </Td>
      <Td numeric className="@max-3xl:hidden text-muted">
        {SEATS.map((seat) => (
          <div key={seat}>{percent(match.metrics[seat].cooperation)}</div>
        ))}
      </Td>
      <Td numeric className="@max-3xl:hidden text-muted">
        {number(match.rounds_played)}
      </Td>
      <Td>
        <div className="flex flex-col items-start gap-1">
          <StatusBadge status={match.status} />
          {match.simulated && <SimulatedBadge />}
          <OriginBadge {...match} />
        </div>
      </Td>
      <Td numeric className="@max-4xl:hidden text-muted text-xs">
        <time dateTime={match.created_at}>{ago(match.created_at)}</time>
      </Td>
    </tr>
  );
}
