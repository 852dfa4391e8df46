import { useMutation, useQuery } from "@tanstack/react-query";
import { GitFork } from "lucide-react";
import { useState } from "react";
import { agentsQuery, HUMAN } from "@/api/agents";
import { api, unwrap } from "@/api/client";
import { matchPath } from "@/api/matches";
import { providersQuery } from "@/api/providers";
import { type Match, SEATS, type Seat } from "@/api/types";
import { AgentSelect } from "@/components/game/agent-select";
import { ModelInput } from "@/components/game/model-input";
import { PlayedBy } from "@/components/game/played-by";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Field, NumberInput } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Segmented } from "@/components/ui/segmented";
import { useWatchMatch } from "@/hooks/use-watch-match";
import { plural } from "@/lib/format";

type BySeat<T> = Partial<Record<Seat, T>>;

export function ForkDialog({ match, from, onClose }: { match: Match; from: number; onClose: () => void }) {
  const agents = useQuery(agentsQuery).data ?? [];
  const providers = useQuery(providersQuery).data;
  const watch = useWatchMatch();
  const [typed, setRound] = useState<number | undefined>(Math.min(from, match.rounds_played));
  const [flipped, setFlipped] = useState<BySeat<boolean>>({});
  const [takers, setTakers] = useState<BySeat<string>>({});
  const [llm, setLlm] = useState("");
  const [byRule, setByRule] = useState<boolean>();

  const round = typed ?? 1;
  const played = (seat: Seat) => match[`moves_${seat}`][round - 1] ?? "C";
  const other = (seat: Seat) => (played(seat) === "C" ? "D" : "C");
  const personas = SEATS.filter(
    (seat) =>
      (takers[seat] ? agents.find(({ slug }) => slug === takers[seat]) : match.players[seat])?.kind === "llm",
  );
  // A recording's model is not on this server.
  const ownModel =
    match.origin && !match.fork ? undefined : (match.players.a.model ?? match.players.b.model)?.model;
  const simulate =
    personas.length > 0 && (byRule ?? (match.simulated || !(ownModel || providers?.default_ready)));
  const withModel = personas.length > 0 && !simulate;
  const roundsLeft = match.game.rounds - round + (flipped.a || flipped.b ? 0 : 1);

  const fork = useMutation({
    mutationFn() {
      const move = (seat: Seat) => (flipped[seat] ? other(seat) : undefined);
      const model = withModel
        ? llm.trim() || (match.origin && !match.fork ? providers?.default_llm : undefined)
        : undefined;
      const body = {
        round,
        move_a: move("a"),
        move_b: move("b"),
        agent_a: takers.a,
        agent_b: takers.b,
        simulate,
        llm: model,
      } as const;
      return unwrap(api.POST("/api/v1/matches/{id}/fork", { ...matchPath(match.id), body }));
    },
    onSuccess: (made) => watch(made, round - 1),
    meta: { inline: true },
  });

  return (
    <Dialog
      title="Fork this match"
      description="Change something, and play on with the same luck. Earlier rounds are copied and cost nothing."
      onClose={onClose}
    >
      <form
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          fork.mutate();
        }}
      >
        <Field label="From round" className="w-32">
          <NumberInput
            required
            min={1}
            max={match.rounds_played}
            step={1}
            value={typed}
            onChange={setRound}
          />
        </Field>
        {SEATS.map((seat) => (
          <div key={seat} className="grid gap-x-4 gap-y-2 sm:grid-cols-2">
            <Field label={`Player ${seat.toUpperCase()}`}>
              <AgentSelect
                agents={agents}
                value={takers[seat] ?? ""}
                onChange={(slug) => setTakers({ ...takers, [seat]: slug || undefined })}
              >
                <option value="">{match.players[seat].name}, as before</option>
                <option value={HUMAN}>You</option>
              </AgentSelect>
            </Field>
            <Segmented
              label={`${seat.toUpperCase()}’s move in that round`}
              value={flipped[seat] ? "flipped" : "kept"}
              options={[
                { value: "kept", label: `Leave (was ${played(seat)})` },
                { value: "flipped", label: `Make it ${other(seat)}` },
              ]}
              onChange={(choice) => setFlipped({ ...flipped, [seat]: choice === "flipped" })}
            />
          </div>
        ))}
        {personas.length > 0 && providers && (
          <div className="grid gap-x-4 gap-y-2 sm:grid-cols-2">
            <PlayedBy simulate={simulate} providers={providers} onChange={setByRule}>
              <Field label="Model">
                <ModelInput value={llm} placeholder={ownModel ?? providers.default_llm} onChange={setLlm} />
              </Field>
            </PlayedBy>
          </div>
        )}
        {fork.error && <Notice tone="danger">{fork.error.message}</Notice>}
        <div className="flex items-center justify-between gap-4">
          <p className="text-muted">
            {withModel
              ? `A model plays up to ${plural(Math.max(0, roundsLeft) * personas.length, "move")}, on your account.`
              : "No model is called."}
          </p>
          <Button type="submit" variant="primary" icon={GitFork} busy={fork.isPending}>
            Play the fork
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
