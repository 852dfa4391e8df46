import { useMutation, useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { agentsQuery, ownModel } from "@/api/agents";
import { api, type Schemas, unwrap } from "@/api/client";
import type { GameInput } from "@/api/types";
import { costLine } from "@/components/design/estimate-facts";
import { AgentSelect } from "@/components/game/agent-select";
import { describeTreatments, RuleSettings, roundsOf } from "@/components/game/game-settings";
import { type Llm, LlmInput, namedLlm } from "@/components/game/llm-input";
import { MoveChip } from "@/components/game/move-chip";
import { MoveStrip } from "@/components/game/move-strip";
import { PAYOFFS } from "@/components/game/settings";
import { Acting } from "@/components/ui/acting";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Fact, Facts } from "@/components/ui/facts";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Loading } from "@/components/ui/states";
import { useEstimate } from "@/hooks/use-estimate";
import { useKeptState } from "@/hooks/use-kept-state";
import { useLiveAnswer } from "@/hooks/use-live-answer";
import { useWatchMatch } from "@/hooks/use-watch-match";
import { number } from "@/lib/format";
import { repeatsOf } from "@/lib/repeats";
import { useOriginProbe } from "./inquiries/use-origin-probe";

type Policy = Schemas["PolicyAgentPublic"];

export function BestResponse({ policy }: { policy: Policy }) {
  const { slug, name } = policy;
  // A distilled copy speaks for its model only under the prompts and parameters that were probed.
  const { probe, isLoading } = useOriginProbe(policy);
  const [game, setGame] = useKeptState<GameInput>(`best-response.${slug}`, probe?.game ?? {});
  const { data, error, stale } = useLiveAnswer("best-response", { slug, game }, ask);
  if (isLoading) return <Loading />;
  return (
    <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[minmax(0,1fr)_22.5rem]">
      <div className="flex flex-col gap-4">
        <Card
          title="Best response"
          description={`The most that any opponent can win from ${name}, worked out exactly.`}
        >
          {error ? (
            <Notice tone="danger">{error.message}</Notice>
          ) : data ? (
            <Answer name={name} stale={stale} {...data} />
          ) : (
            <Loading />
          )}
        </Card>
        <Card title="Game" description={describeTreatments(game).join(" · ")}>
          <RuleSettings value={game} onChange={setGame} />
        </Card>
      </div>
      <Acting>
        <Trial policy={policy} game={game} probed={probe?.player.model ?? policy.origin?.model} />
      </Acting>
    </div>
  );
}

function ask({ slug, game }: { slug: string; game: GameInput }) {
  const { stop_probability, noise } = game;
  const payoffs = PAYOFFS.map(({ name, standard }) => game.payoffs?.[name] ?? standard).join();
  const query = { rounds: roundsOf(game), stop_probability, noise, payoffs };
  return unwrap(api.GET("/api/v1/agents/{slug}/best-response", { params: { path: { slug }, query } }));
}

function Answer({ name, stale, ...answer }: Schemas["BestResponse"] & { name: string; stale: boolean }) {
  const { score, agent_score, mutual_cooperation_score, gain, moves, agent_moves } = answer;
  return (
    <>
      <div aria-busy={stale} className="tabular-nums [&_dd]:font-semibold [&_dd]:text-xl">
        <Facts>
          <Fact label="Best response gets">{number(score)}</Fact>
          <Fact label={`${name} gets`}>{number(agent_score)}</Fact>
          <Fact label="If both cooperate">{number(mutual_cooperation_score)}</Fact>
          <Fact label="Gain">{`${gain > 0 ? "+" : ""}${number(gain)}`}</Fact>
        </Facts>
      </div>
      <Recipe moves={moves} />
      <figure className="grid grid-cols-[auto_minmax(0,1fr)] items-center gap-x-3 gap-y-2 border-t pt-4 text-[0.8125rem]">
        <span>Best response</span>
        <MoveStrip moves={moves} className="h-7 w-full" />
        <span className="max-w-32 truncate">{name}</span>
        <MoveStrip moves={agent_moves} className="h-7 w-full" />
        <figcaption className="col-span-2 text-muted text-xs">
          The likeliest play over {number(moves.length)} rounds: C runs high, in blue, and D low, in orange.
          The best response knows the rule and the length. Where chance plays a part, scores are expected
          values.
        </figcaption>
      </figure>
    </>
  );
}

const MOST_PARTS = 4;
const MOST_IN_A_PART = 8;

/** The exploit in a line, where it is that simple. */
function Recipe({ moves }: { moves: string }) {
  const parts = repeatsOf(moves);
  if (parts.length > MOST_PARTS || parts.some((part) => part.moves.length > MOST_IN_A_PART)) return null;
  return (
    <p data-testid="recipe" className="flex flex-wrap items-center gap-1.5">
      {[...parts.entries()].map(([index, { moves: cycle, times }]) => (
        <span key={index} className="flex items-center gap-1">
          <span className="mr-0.5">{index === 0 ? "The way to win it:" : "then"}</span>
          {[...[...cycle].entries()].map(([place, move]) => (
            <MoveChip key={place} move={move} />
          ))}
          {times > 1 && <span className="ml-0.5 tabular-nums">{number(times)} times</span>}
        </span>
      ))}
    </p>
  );
}

type TrialProps = { policy: Policy; game: GameInput; probed: Llm | null | undefined };

function Trial({ policy: { slug, origin }, game, probed }: TrialProps) {
  const roster = useQuery(agentsQuery).data ?? [];
  const [chosen, choose] = useKeptState<{ agent?: string; llm?: Llm }>(`trial.${slug}`, {});
  const find = (wanted: string | undefined) => roster.find((each) => each.slug === wanted);
  const opponent = find(chosen.agent) ?? find(origin?.agent) ?? find(slug);
  const withModel = opponent?.kind === "llm";
  const model = chosen.llm ?? (opponent?.slug === origin?.agent ? probed : undefined);
  const llm = withModel ? namedLlm(model) : undefined;
  const pairs = opponent && [[slug, opponent.slug]];
  const estimate = useEstimate(pairs && withModel ? { pairs, replicates: 1, game, llm } : null);
  const play = useMutation({
    mutationFn() {
      const body = { agent: opponent?.slug, llm, game };
      return unwrap(
        api.POST("/api/v1/agents/{slug}/best-response/play", { params: { path: { slug } }, body }),
      );
    },
    onSuccess: useWatchMatch(),
    meta: { inline: true },
  });
  if (!opponent) return null;
  return (
    <Card
      title="Put it to the test"
      description="The match shows the predicted scores beside the actual ones."
    >
      <Field
        label="Play it against"
        hint={opponent.slug === origin?.agent && "The persona that this policy was distilled from."}
      >
        <AgentSelect
          agents={roster}
          value={opponent.slug}
          onChange={(agent) => choose({ ...chosen, agent })}
        />
      </Field>
      {withModel && (
        <Field label="Model">
          <LlmInput
            value={model}
            placeholder={(opponent.slug === origin?.agent && origin.model) || ownModel(opponent)}
            onChange={(llm) => choose({ ...chosen, llm })}
          />
        </Field>
      )}
      {play.error && <Notice tone="danger">{play.error.message}</Notice>}
      <Button variant="primary" size="lg" icon={Play} busy={play.isPending} onClick={() => play.mutate()}>
        {withModel ? "Play it against the model" : "Play it"}
      </Button>
      <p className="-mt-1 min-h-4 text-center text-muted text-xs">
        {withModel ? costLine(estimate, ".") : "No model is called, and it costs nothing."}
      </p>
    </Card>
  );
}
