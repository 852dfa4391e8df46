import { type ReactNode, useState } from "react";
import type { GameInput } from "@/api/types";
import { Disclosure } from "@/components/ui/disclosure";
import { Field, Input, NumberInput } from "@/components/ui/field";
import { number, percent, plural } from "@/lib/format";
import { GamePreview, type Previewed } from "./game-preview";
import { SettingControl } from "./setting-control";
import { MAX_ROUNDS, namesOf, optionLabel, PAYOFFS, RULES, SETTINGS, TREATMENTS } from "./settings";

const roundsOf = (game: GameInput) => game.rounds ?? (game.stop_probability ? MAX_ROUNDS : 100);

export function describePayoffs(game: GameInput): string {
  return PAYOFFS.map(({ name, standard }) => number(game.payoffs?.[name] ?? standard, 6)).join(" / ");
}

/** The treatments that are not at their standard, such as "framing: neutral". */
export function describeTreatments(game: GameInput): string[] {
  const chosen = namesOf(TREATMENTS).flatMap((name) => {
    const setting = SETTINGS[name];
    const option = optionLabel(setting, game[name]);
    if (setting.kind !== "choice" || !option || game[name] === setting.options[0]?.[0]) return [];
    return `${setting.label}: ${option}`.toLowerCase();
  });
  const labels = game.labels ? [`labels: ${game.labels.cooperate}, ${game.labels.defect}`] : [];
  return [...chosen, ...labels, ...(game.prompt ? ["own prompt"] : [])];
}

/** A game in one line, such as "100 rounds · payoffs 5 / 3 / 1 / 0". */
export function describeGame(game: GameInput): string {
  const length = game.stop_probability
    ? `${percent(game.stop_probability, 1)} chance to stop each round`
    : plural(roundsOf(game), "round");
  const noise = game.noise ? [`${percent(game.noise, 1)} noise`] : [];
  return [length, ...noise, `payoffs ${describePayoffs(game)}`, ...describeTreatments(game)].join(" · ");
}

type Props = {
  value: GameInput;
  onChange: (game: GameInput) => void;
  /** Those whose prompts can be previewed. */
  personas: Previewed[];
  /** The settings that an experiment varies, and so cannot be set here. */
  factors?: Record<string, unknown[]>;
  /** More fields, for the same grid. */
  children?: ReactNode;
};

/** The fields of a game, for use inside a form. An empty field is left out, so the server's default holds. */
export function GameSettings({ value, onChange, personas, factors = {}, children }: Props) {
  const [unfolded, setUnfolded] = useState(false);
  const varied = <Input disabled placeholder="A factor" />;
  const field = (name: keyof GameInput, setting = SETTINGS[name], className?: string) => (
    <Field key={name} label={setting.label} hint={setting.hint} className={className}>
      {name in factors ? (
        varied
      ) : (
        <SettingControl
          setting={setting}
          value={value[name]}
          onChange={(next) => onChange({ ...value, [name]: next })}
        />
      )}
    </Field>
  );
  const capped = { ...RULES.rounds, hint: "The most that can be played", standard: MAX_ROUNDS };
  const filters = (factors.protocol ?? [value.protocol]).includes("filtered");
  const treated = [
    ...describeTreatments(value),
    ...namesOf(TREATMENTS).flatMap((name) =>
      name in factors ? `${SETTINGS[name].label.toLowerCase()} varies` : [],
    ),
  ];
  return (
    <div className="@container flex flex-col gap-4">
      <div className="grid @xl:grid-cols-4 grid-cols-2 gap-4">
        {field("rounds", value.stop_probability || "stop_probability" in factors ? capped : undefined)}
        {field("stop_probability")}
        {field("noise")}
        {field("window")}
        {PAYOFFS.map(({ name, label, hint, standard }) => (
          <Field key={name} label={label} hint={`Points for ${hint}`}>
            {"payoffs" in factors ? (
              varied
            ) : (
              <NumberInput
                value={value.payoffs?.[name]}
                placeholder={String(standard)}
                onChange={(points) => onChange({ ...value, payoffs: { ...value.payoffs, [name]: points } })}
              />
            )}
          </Field>
        ))}
        {children}
      </div>
      <Disclosure
        title="Treatments and prompt"
        summary={treated.join(" · ") || "framing, memory, chat, tools and more"}
        onToggle={setUnfolded}
      >
        {unfolded && (
          <div className="grid @3xl:grid-cols-[22.5rem_minmax(0,1fr)] grid-cols-1 items-start gap-x-6 gap-y-4">
            <div className="grid grid-cols-2 gap-4">
              {namesOf(TREATMENTS).map(
                (name) => name !== "prompt" && name !== "blocked_phrases" && field(name),
              )}
              {filters && field("blocked_phrases", undefined, "col-span-2")}
              {field("prompt", undefined, "col-span-2")}
            </div>
            <GamePreview game={value} personas={personas} factors={factors} />
          </div>
        )}
      </Disclosure>
    </div>
  );
}
