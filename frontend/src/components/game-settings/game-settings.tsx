import { type ReactNode, useState } from "react";
import type { GameInput } from "@/api/types";
import { Disclosure } from "@/components/ui/disclosure";
import { Field, Input, NumberInput } from "@/components/ui/field";
import { number, percent, plural } from "@/lib/format";
import { GamePreview, type Previewed } from "./game-preview";
import { SettingControl } from "./setting-control";
import {
  MAX_ROUNDS,
  namesOf,
  optionLabel,
  PAYOFFS,
  RULES,
  SETTINGS,
  type Setting,
  TREATMENTS,
} from "./settings";

/** The most rounds that a game can last, with the server's default where it sets none. */
export const roundsOf = (game: GameInput) => game.rounds ?? (game.stop_probability ? MAX_ROUNDS : 100);

/** The four payoffs in a line, such as "5 / 3 / 1 / 0". */
export function describePayoffs(game: GameInput): string {
  return PAYOFFS.map(({ name, standard }) => number(game.payoffs?.[name] ?? standard, 6)).join(" / ");
}

/** The treatments that are not at their standard, such as "framing: neutral". */
export function describeTreatments(game: GameInput): string[] {
  const chosen = namesOf(TREATMENTS).flatMap((name) => {
    const setting = SETTINGS[name];
    const option = optionLabel(setting, game[name]);
    if (setting.control !== "choice" || !option || game[name] === setting.options[0]?.[0]) return [];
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
  /** Given for an experiment only: the settings that it varies, and so cannot be set here. */
  factors?: Record<string, unknown[]>;
  /** More fields, for the same grid. */
  children?: ReactNode;
};

const VARIED = <Input disabled placeholder="A factor" />;

type FieldProps = Props & { name: keyof GameInput; setting?: Setting; className?: string };

function SettingField({ name, setting = SETTINGS[name], value, onChange, factors, className }: FieldProps) {
  return (
    <Field label={setting.label} hint={setting.hint} className={className}>
      {factors?.[name] ? (
        VARIED
      ) : (
        <SettingControl
          setting={setting}
          value={value[name]}
          onChange={(next) => onChange({ ...value, [name]: next })}
        />
      )}
    </Field>
  );
}

const CAP = { ...RULES.rounds, hint: "The most that can be played", standard: MAX_ROUNDS };

/** The settings that policies feel too. An empty field is left out, so the server's default holds. */
export function RuleSettings({ children, ...game }: Props) {
  const { value, onChange, factors } = game;
  const open = value.stop_probability || factors?.stop_probability;
  return (
    <div className="@container">
      <div className="grid @xl:grid-cols-4 grid-cols-2 gap-4">
        {PAYOFFS.map(({ name, label, hint, standard }) => (
          <Field key={name} label={label} hint={`Points for ${hint}`}>
            {factors?.payoffs ? (
              VARIED
            ) : (
              <NumberInput
                value={value.payoffs?.[name]}
                placeholder={String(standard)}
                onChange={(points) => onChange({ ...value, payoffs: { ...value.payoffs, [name]: points } })}
              />
            )}
          </Field>
        ))}
        <SettingField name="rounds" setting={open ? CAP : undefined} {...game} />
        <SettingField name="stop_probability" {...game} />
        <SettingField name="noise" {...game} />
        {children}
      </div>
    </div>
  );
}

/** All the fields of a game, for use inside a form. The prompts of `personas` can be previewed. */
export function GameSettings({ personas, children, ...game }: Props & { personas: Previewed[] }) {
  const { value, factors = {} } = game;
  const [unfolded, setUnfolded] = useState(false);
  const filters = (factors.protocol ?? [value.protocol]).includes("filtered");
  const varied = namesOf(TREATMENTS).flatMap((name) =>
    name in factors ? SETTINGS[name].label.toLowerCase() : [],
  );
  const treated = [
    ...describeTreatments(value),
    ...(varied.length > 0 ? [`varied: ${varied.join(", ")}`] : []),
  ];
  return (
    <div className="@container flex flex-col gap-4">
      <RuleSettings {...game}>
        <SettingField name="window" {...game} />
        {children}
      </RuleSettings>
      <Disclosure
        title="Treatments and prompt"
        summary={treated.join(" · ") || "framing, memory, chat, tools and more"}
        onToggle={setUnfolded}
      >
        {unfolded && (
          <div className="grid @3xl:grid-cols-[22.5rem_minmax(0,1fr)] grid-cols-1 items-start gap-x-6 gap-y-4">
            <div className="grid grid-cols-2 gap-4">
              {namesOf(TREATMENTS).map(
                (name) =>
                  name !== "prompt" &&
                  (name !== "identity" || game.factors) &&
                  name !== "blocked_phrases" && <SettingField key={name} name={name} {...game} />,
              )}
              {filters && <SettingField name="blocked_phrases" className="col-span-2" {...game} />}
              <SettingField name="prompt" className="col-span-2" {...game} />
            </div>
            <GamePreview game={value} personas={personas} factors={factors} />
          </div>
        )}
      </Disclosure>
    </div>
  );
}
