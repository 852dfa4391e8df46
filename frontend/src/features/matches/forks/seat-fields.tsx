import clsx from "clsx";
import { HUMAN } from "@/api/agents";
import type { Agent, Match, Seat } from "@/api/types";
import { AgentSelect } from "@/components/roster/agent-select";
import { Field } from "@/components/ui/field";
import { Segmented } from "@/components/ui/segmented";

export type SeatChange = { taker?: string; move?: "C" | "D" };

type Props = {
  match: Match;
  seat: Seat;
  round: number;
  agents: Agent[];
  /** Whether the seat's agent plays as it has been edited since. */
  edited: boolean;
  /** Whether this server lacks the seat's agent, so that another must take over. */
  absent: boolean;
  value: SeatChange;
  onChange: (value: SeatChange) => void;
};

/** Who holds a seat in a fork, and its move in the fork's round if that was played. */
export function SeatFields({ match, seat, round, agents, edited, absent, value, onChange }: Props) {
  const { name } = match.players[seat];
  const played = match[`moves_${seat}`][round - 1];
  const offered = value.move ?? (played === "C" ? "D" : "C");
  return (
    <div className={clsx("grid gap-x-4 gap-y-2", played && "sm:col-span-2 sm:grid-cols-2")}>
      <Field
        label={`Player ${seat.toUpperCase()}`}
        hint={absent ? `${name} is not on this server.` : undefined}
      >
        <AgentSelect
          required={absent}
          agents={agents}
          value={value.taker ?? ""}
          onChange={(slug) => onChange({ ...value, taker: slug || undefined })}
        >
          <option value="">
            {absent ? "Choose who takes over" : `${name}, ${edited ? "as edited" : "as before"}`}
          </option>
          <option value={HUMAN}>You</option>
        </AgentSelect>
      </Field>
      {played && (
        <Segmented
          label={`${seat.toUpperCase()}’s move in that round`}
          value={value.move ? "set" : "kept"}
          options={[
            { value: "kept", label: `Leave (was ${played})` },
            { value: "set", label: `Make it ${offered}` },
          ]}
          onChange={(choice) => onChange({ ...value, move: choice === "set" ? offered : undefined })}
        />
      )}
    </div>
  );
}
