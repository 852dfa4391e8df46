import { useMutation } from "@tanstack/react-query";
import { getRouteApi } from "@tanstack/react-router";
import { ArrowLeftRight, Play } from "lucide-react";
import { asOpponent, HUMAN, hasPersona, isOwn, onModel, ownModel } from "@/api/agents";
import { api, unwrap } from "@/api/client";
import { type Agent, type GameInput, type Providers, SEATS } from "@/api/types";
import { costLine } from "@/components/design/estimate-facts";
import { FaultNotice } from "@/components/design/fault-notice";
import { describeGame } from "@/components/game-settings/describe";
import { GameSettings } from "@/components/game-settings/game-settings";
import { SettingWarnings } from "@/components/game-settings/setting-warnings";
import { modelOf, namedLlm } from "@/components/models/llm-input";
import { MODEL_ADVICE, PlayedBy } from "@/components/models/played-by";
import { Button, IconButton } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { Field, NumberInput } from "@/components/ui/field";
import { useEstimate } from "@/hooks/use-estimate";
import { useKeptState } from "@/hooks/use-kept-state";
import { useWatchMatch } from "@/hooks/use-watch-match";
import { type Models, SeatModels } from "./seat-models";
import { SeatPicker } from "./seat-picker";

const route = getRouteApi("/");

const STAND_IN = "a-person";
/** Offered in place of the usual 100 while a person is seated. */
const ROUNDS_BY_HAND = 20;

type Choices = Models & { game: GameInput; seed?: number; playedBy?: "model" | "rule" };

export function MatchForm({ agents, providers }: { agents: Agent[]; providers: Providers }) {
  const search = route.useSearch();
  const navigate = route.useNavigate();
  const [choices, setChoices] = useKeptState<Choices>("arena", { game: {} });
  const { game, seed, llm, llmOfB, playedBy = providers.default_ready ? "model" : "rule" } = choices;
  const choose = (changes: Partial<Choices>) => setChoices({ ...choices, ...changes });

  const find = (slug: string | undefined) => agents.find((agent) => agent.slug === slug);
  const seated = (wanted: string | undefined, usual: string) =>
    wanted === HUMAN ? HUMAN : (find(wanted) ?? find(usual) ?? (agents[0] as Agent)).slug;
  const a = seated(search.a, "tit-for-tat");
  const b = seated(a === HUMAN && search.b === HUMAN ? undefined : search.b, "random-50");
  function seat(next: { a: string; b: string }) {
    const [before, after] = [{ a, b }, next].map((each) =>
      Object.values(each).includes(HUMAN) ? ROUNDS_BY_HAND : undefined,
    );
    if (game.rounds === before && !game.stop_probability) choose({ game: { ...game, rounds: after } });
    navigate({ search: next, replace: true, resetScroll: false });
  }
  const personas = [find(a), find(b)].filter((agent) => hasPersona(agent));
  const simulate = personas.length > 0 && playedBy === "rule";
  const withModel = personas.length > 0 && playedBy === "model";
  const model = withModel ? namedLlm(llm) : undefined;
  const apart = withModel && personas.length === 2 && modelOf(llmOfB) !== "";
  const players = apart ? ([onModel(a, modelOf(llm)), onModel(b, llmOfB)] as const) : ([a, b] as const);
  const previewed = SEATS.flatMap((seat) => {
    const [own, other] = (seat === "a" ? [a, b] : [b, a]).map(find);
    return hasPersona(own)
      ? { slug: own.slug, name: own.name, seat, opponent: other && asOpponent(other) }
      : [];
  });
  function swap() {
    // Each model goes with its player.
    if (apart && modelOf(llm)) {
      const ofA = typeof llm === "object" ? { ...llm, model: modelOf(llmOfB) } : llmOfB;
      choose({ llm: ofA, llmOfB: modelOf(llm) });
    }
    navigate({ search: { a: b, b: a }, replace: true, resetScroll: false });
  }
  // A person costs what a policy does.
  const pair = players.map((slug) => (slug === HUMAN ? STAND_IN : slug));
  const definitions = { [STAND_IN]: { name: "You", kind: "policy", policy: "ALLC" } } as const;
  const estimate = useEstimate({
    pairs: [pair],
    definitions: pair.includes(STAND_IN) ? definitions : {},
    replicates: 1,
    game,
    simulate,
    llm: model,
  });

  const watch = useWatchMatch();
  const start = useMutation({
    mutationFn() {
      const body = { agent_a: players[0], agent_b: players[1], game, seed, simulate, llm: model };
      return unwrap(api.POST("/api/v1/matches", { body }));
    },
    onSuccess: (match) => watch(match),
    meta: { inline: true },
  });

  return (
    <form
      aria-label="New match"
      className="flex flex-col divide-y"
      onChange={() => start.error && start.reset()}
      onSubmit={(event) => {
        event.preventDefault();
        start.mutate();
      }}
    >
      <div className="grid grid-cols-1 gap-x-3 p-4 sm:grid-cols-[minmax(0,1fr)_auto_minmax(0,1fr)]">
        <SeatPicker
          label="Player A"
          agents={agents}
          slug={a}
          otherIsHuman={b === HUMAN}
          onChange={(slug) => seat({ a: slug, b: b })}
        />
        <IconButton
          label="Swap the seats"
          icon={ArrowLeftRight}
          className="max-sm:-mb-4 max-sm:rotate-90 max-sm:justify-self-end sm:mt-6"
          onClick={swap}
        />
        <SeatPicker
          label="Player B"
          agents={agents}
          slug={b}
          otherIsHuman={a === HUMAN}
          onChange={(slug) => seat({ a: a, b: slug })}
        />
      </div>
      {personas.length > 0 && (
        <div className="grid items-start gap-x-15 gap-y-3 p-4 sm:grid-cols-2">
          <PlayedBy
            simulate={simulate}
            providers={providers}
            onChange={(rule) => choose({ playedBy: rule ? "rule" : "model" })}
          >
            <SeatModels
              llm={llm}
              llmOfB={llmOfB}
              usual={personas.map((each) => ownModel(each) ?? providers.default_llm)}
              onChange={choose}
            />
          </PlayedBy>
        </div>
      )}
      <div className="px-4 py-3">
        <Disclosure
          title="Game settings"
          summary={describeGame(game) + (seed === undefined ? "" : ` · seed ${seed}`)}
        >
          <GameSettings value={game} personas={previewed} onChange={(game) => choose({ game })}>
            <Field label="Seed" hint="Fixes the random draws">
              <NumberInput
                value={seed}
                min={0}
                max={Number.MAX_SAFE_INTEGER}
                step={1}
                placeholder="Random"
                onChange={(seed) => choose({ seed })}
              />
            </Field>
          </GameSettings>
        </Disclosure>
      </div>
      <div className="flex flex-col gap-3 p-4">
        <SettingWarnings of={estimate.data?.warnings} />
        <FaultNotice of={start.error} advice={MODEL_ADVICE} />
        <div className="flex items-center gap-4">
          <Button type="submit" variant="primary" size="lg" icon={Play} busy={start.isPending}>
            Play
          </Button>
          <p className="text-muted">
            {withModel
              ? costLine(estimate, ", on your account.")
              : [find(a), find(b)].some(isOwn)
                ? "PD Arena calls no model."
                : `${simulate ? "Simulated: no" : "No"} model is called, and it costs nothing.`}
          </p>
        </div>
      </div>
    </form>
  );
}
