import { useMutation, useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { agentsQuery, hasPersona, identityOf, ownModel } from "@/api/agents";
import { api, type Schemas, unwrap } from "@/api/client";
import type { GameInput, Policy, QuestionRun } from "@/api/types";
import { costLine } from "@/components/design/estimate-facts";
import { FaultNotice } from "@/components/design/fault-notice";
import { describeWording, roundsOf } from "@/components/game-settings/describe";
import { RuleSettings } from "@/components/game-settings/game-settings";
import { isSymmetric, listPayoffs, withSeatsSwapped } from "@/components/game-settings/payoffs";
import { type Llm, LlmInput, namedLlm } from "@/components/models/llm-input";
import { MoveChip } from "@/components/moves/move-chip";
import { MoveStrip } from "@/components/moves/move-strip";
import { AgentSelect } from "@/components/roster/agent-select";
import { Acting } from "@/components/ui/acting";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Fact, Facts } from "@/components/ui/facts";
import { Field } from "@/components/ui/field";
import { Loading } from "@/components/ui/states";
import { useEstimate } from "@/hooks/use-estimate";
import { useKeptState } from "@/hooks/use-kept-state";
import { useLiveAnswer } from "@/hooks/use-live-answer";
import { useWatchMatch } from "@/hooks/use-watch-match";
import { number } from "@/lib/format";
import { repeatsOf } from "./repeats";
import { useOriginProbe } from "./use-origin-probe";

export function BestResponse({ policy }: { policy: Policy }) {
  const { slug, name } = policy;
  // A distilled copy speaks for its model only under the prompts and parameters that were probed.
  const { probe, isLoading } = useOriginProbe(policy);
  // It was probed in seat A, and has seat B here.
  const probed = withSeatsSwapped(probe?.game ?? {});
  const [game, setGame] = useKeptState<GameInput>(`best-response.${identityOf(policy)}`, probed);
  const { data, error, stale } = useLiveAnswer("best-response", { slug, game, rule: policy.rule }, ask);
  if (isLoading) return <Loading />;
  return (
    <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[minmax(0,1fr)_22.5rem]">
      <div className="flex flex-col gap-4">
        <Card
          title="Best response"
          description={`The most that any opponent can win from ${name}, worked out exactly.`}
        >
          {error ? (
            <FaultNotice of={error} />
          ) : data ? (
            <Answer name={name} stale={stale} {...data} />
          ) : (
            <Loading />
          )}
        </Card>
        <Card
          title="Game"
          description={[
            ...(game.payoffs_b ? [`The best response has seat A, and ${name} seat B`] : []),
            ...describeWording(game),
          ].join(" · ")}
        >
          <RuleSettings value={game} onChange={setGame} />
        </Card>
      </div>
      <Acting>
        <Trial policy={policy} game={game} probe={probe} />
      </Acting>
    </div>
  );
}

function ask({ slug, game }: { slug: string; game: GameInput }) {
  const { stop_probability, noise } = game;
  const payoffs = listPayoffs(game, "a").join();
  const payoffs_b = isSymmetric(game) ? undefined : listPayoffs(game, "b").join();
  const query = { rounds: roundsOf(game), stop_probability, noise, payoffs, payoffs_b };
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

type TrialProps = { policy: Policy; game: GameInput; probe: QuestionRun | undefined };

function Trial({ policy, game, probe }: TrialProps) {
  const { slug, origin } = policy;
  const roster = useQuery(agentsQuery).data ?? [];
  const [chosen, choose] = useKeptState<{ agent?: string; llm?: Llm }>(`trial.${identityOf(policy)}`, {});
  const find = (wanted: string | undefined) => roster.find((each) => each.slug === wanted);
  // An agent that is younger than the copy only shares its original's slug.
  const original = roster.find((each) => each.slug === origin?.agent && each.created_at <= policy.created_at);
  const opponent = find(chosen.agent) ?? original ?? find(slug);
  const probed = opponent === original ? (probe?.player.model ?? origin?.model) : undefined;
  const withModel = hasPersona(opponent);
  const model = chosen.llm ?? probed;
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
        hint={
          opponent === original &&
          `The persona that this policy was distilled from${probe?.version === "earlier" ? ", which has been edited since" : ""}.`
        }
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
            placeholder={(opponent === original && origin?.model) || ownModel(opponent)}
            onChange={(llm) => choose({ ...chosen, llm })}
          />
        </Field>
      )}
      <FaultNotice of={play.error} />
      <Button variant="primary" size="lg" icon={Play} busy={play.isPending} onClick={() => play.mutate()}>
        {withModel ? "Play it against the model" : "Play it"}
      </Button>
      <p className="-mt-1 min-h-4 text-center text-muted text-xs">
        {withModel ? costLine(estimate, ".") : "No model is called, and it costs nothing."}
      </p>
    </Card>
  );
}
