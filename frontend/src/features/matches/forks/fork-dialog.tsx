import { useMutation, useQuery } from "@tanstack/react-query";
import { GitFork } from "lucide-react";
import { useState } from "react";
import { agentsQuery, HUMAN } from "@/api/agents";
import { api, byId, unwrap } from "@/api/client";
import { versionsQuery } from "@/api/matches";
import { ownAgentsOf, useOwnAgents } from "@/api/own-agents";
import { providersQuery } from "@/api/providers";
import { type Match, SEATS, type Seat } from "@/api/types";
import { FaultNotice } from "@/components/design/fault-notice";
import { ModelInput } from "@/components/models/model-input";
import { MODEL_ADVICE, PlayedBy } from "@/components/models/played-by";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Field, NumberInput } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Segmented } from "@/components/ui/segmented";
import { useWatchMatch } from "@/hooks/use-watch-match";
import { SeatCost } from "../seat-cost";
import { agentSlugOf, isSecret, otherSeat } from "../seats";
import { type SeatChange, SeatFields } from "./seat-fields";
import { personaAfter } from "./successors";

const ADVICE = {
  ...MODEL_ADVICE,
  agent_a: "Choose another agent as Player A.",
  agent_b: "Choose another agent as Player B.",
};

const VERSIONS = [
  { value: "present", label: "As edited" },
  { value: "earlier", label: "As in this match" },
] as const;

/** From the first unplayed round, a fork is the way to go on with an edited agent or another model. */
export function ForkDialog({ match, from, onClose }: { match: Match; from: number; onClose: () => void }) {
  const agents = useQuery(agentsQuery).data ?? [];
  const providers = useQuery(providersQuery).data;
  const versions = useQuery(versionsQuery(match.id));
  const watch = useWatchMatch();
  const secret = isSecret(match);
  const last = match.rounds_played + (match.status === "completed" ? 0 : 1);
  const [typed, setRound] = useState<number | undefined>(secret ? last : Math.min(from, last));
  const [goingOn] = useState(secret || (from >= last && last > match.rounds_played));
  const [changes, setChanges] = useState<Record<Seat, SeatChange>>({ a: {}, b: {} });
  const [current, setCurrent] = useState(goingOn);
  const [llm, setLlm] = useState("");
  const [byRule, setByRule] = useState<boolean>();

  const round = typed ?? 1;
  const move = (seat: Seat) => (round <= match.rounds_played ? changes[seat].move : undefined);
  const find = (slug: string | undefined) => agents.find((agent) => agent.slug === slug);
  const { absent } = useOwnAgents(ownAgentsOf(match));
  const isAbsent = (seat: Seat) => absent.includes(match.players[seat].slug);
  const edited = SEATS.filter(
    (seat) => versions.data?.[seat] === "earlier" && !changes[seat].taker && !isAbsent(seat),
  );
  // A function's earlier code is not kept.
  const onlyAsEdited = edited.some((seat) => match.players[seat].traits.is_own);
  const asEdited = (seat: Seat) => (current || onlyAsEdited) && edited.includes(seat);
  // A recording's model is not on this server.
  const recorded = Boolean(match.origin && !match.fork);
  const named = llm.trim() || (recorded ? providers?.default_llm : undefined);
  const personas = SEATS.flatMap((seat) => {
    const was = match.players[seat];
    if (changes[seat].taker === HUMAN || !providers) return [];
    const successor = {
      taker: find(changes[seat].taker),
      edited: asEdited(seat) ? find(agentSlugOf(was)) : undefined,
    };
    const persona = personaAfter(was, { ...successor, llm: named }, providers.default_llm);
    const opponent = find(changes[otherSeat(seat)].taker) ?? match.players[otherSeat(seat)].agent;
    return persona ? { seat, opponent, ...persona } : [];
  });
  const hadModel = !recorded && SEATS.some((seat) => match.players[seat].model);
  const simulate =
    personas.length > 0 && (byRule ?? (match.simulated || !(hadModel || providers?.default_ready)));
  const roundsLeft = match.game.rounds - round + (move("a") || move("b") ? 0 : 1);
  const paid = simulate || roundsLeft < 1 ? [] : personas;

  const fork = useMutation({
    async mutationFn() {
      const path = byId(match.id);
      if (secret) await unwrap(api.POST("/api/v1/matches/{id}/cancel", path));
      const body = {
        round,
        move_a: move("a"),
        move_b: move("b"),
        agent_a: changes.a.taker,
        agent_b: changes.b.taker,
        current_agents: SEATS.some(asEdited),
        simulate,
        llm: personas.length > 0 && !simulate ? named : undefined,
      };
      return unwrap(api.POST("/api/v1/matches/{id}/fork", { ...path, body }));
    },
    onSuccess: (made) => watch(made, round - 1),
    meta: { inline: true },
  });

  return (
    <Dialog
      title={goingOn ? "Go on with a change" : "Fork this match"}
      description={`${goingOn ? "A fork plays on from here" : "Change something, and play on"} with the same random draws. Earlier rounds are copied and cost nothing.`}
      onClose={onClose}
    >
      <form
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          fork.mutate();
        }}
      >
        <div className="grid gap-x-4 gap-y-2 sm:grid-cols-2">
          <Field label="From round" className="w-32">
            <NumberInput
              required
              disabled={secret}
              min={1}
              max={last}
              step={1}
              value={typed}
              onChange={setRound}
            />
          </Field>
          {edited.length > 0 && !onlyAsEdited && (
            <Segmented
              label="Edited agents play"
              options={VERSIONS}
              value={current ? "present" : "earlier"}
              onChange={(version) => setCurrent(version === "present")}
            />
          )}
        </div>
        <div className="grid gap-4 sm:grid-cols-2">
          {SEATS.map((seat) => (
            <SeatFields
              key={seat}
              match={match}
              seat={seat}
              round={round}
              agents={agents}
              edited={asEdited(seat)}
              absent={isAbsent(seat)}
              value={changes[seat]}
              onChange={(change) => setChanges({ ...changes, [seat]: change })}
            />
          ))}
        </div>
        {personas.length > 0 && providers && (
          <div className="grid gap-x-4 gap-y-2 sm:grid-cols-2">
            <PlayedBy simulate={simulate} providers={providers} onChange={setByRule}>
              <Field label="Model">
                <ModelInput
                  value={llm}
                  placeholder={[...new Set(personas.map(({ model }) => model.model))].join(" and ")}
                  onChange={setLlm}
                />
              </Field>
            </PlayedBy>
          </div>
        )}
        {secret && <Notice tone="caution">This match ends for good, and you play on in the fork.</Notice>}
        <FaultNotice of={fork.error} advice={ADVICE} />
        <div className="flex justify-between gap-x-4 gap-y-3 max-sm:flex-col sm:items-center">
          <div className="min-w-0">
            {paid.map(({ seat, ...persona }) => (
              <SeatCost key={seat} {...persona} game={{ ...match.game, rounds: roundsLeft }} />
            ))}
            {providers && paid.length === 0 && <p className="text-muted">No model is called.</p>}
          </div>
          <Button
            type="submit"
            variant="primary"
            icon={GitFork}
            disabled={!providers || versions.isPending}
            busy={fork.isPending}
          >
            Play the fork
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
