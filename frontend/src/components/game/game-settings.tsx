import type { ReactNode } from "react";
import type { GameInput } from "@/api/types";
import { Field, NumberInput } from "@/components/ui/field";
import { number, percent, plural } from "@/lib/format";

const MAX_ROUNDS = 10_000;
const DEFAULT_WINDOW = 10;
const PAYOFFS = [
  { name: "temptation", label: "Temptation", hint: "D against C", standard: 5 },
  { name: "reward", label: "Reward", hint: "C against C", standard: 3 },
  { name: "punishment", label: "Punishment", hint: "D against D", standard: 1 },
  { name: "sucker", label: "Sucker", hint: "C against D", standard: 0 },
] as const;

const roundsOf = (game: GameInput) => game.rounds ?? (game.stop_probability ? MAX_ROUNDS : 100);

export function expectedRounds(game: GameInput): number {
  const stop = game.stop_probability;
  return stop ? (1 - (1 - stop) ** roundsOf(game)) / stop : roundsOf(game);
}

export function describePayoffs(game: GameInput): string {
  return PAYOFFS.map(({ name, standard }) => number(game.payoffs?.[name] ?? standard, 6)).join(" / ");
}

/** A game in one line, such as "100 rounds · payoffs 5 / 3 / 1 / 0". */
export function describeGame(game: GameInput): string {
  const length = game.stop_probability
    ? `${percent(game.stop_probability, 1)} chance to stop each round`
    : plural(roundsOf(game), "round");
  const noise = game.noise ? [`${percent(game.noise, 1)} noise`] : [];
  return [length, ...noise, `payoffs ${describePayoffs(game)}`].join(" · ");
}

type Props = {
  value: GameInput;
  onChange: (game: GameInput) => void /** More fields, for the same grid. */;
  children?: ReactNode;
};

/** The fields of a game, for use inside a form. An empty field is left out, so the server's default holds. */
export function GameSettings({ value, onChange, children }: Props) {
  const bind = (name: "rounds" | "stop_probability" | "noise" | "window") => ({
    value: value[name],
    onChange: (next: number | undefined) => onChange({ ...value, [name]: next }),
  });
  const count = { min: 1, max: MAX_ROUNDS, step: 1 };
  const chance = { min: 0, max: 1, placeholder: "0" };
  return (
    <div className="@container">
      <div className="grid @xl:grid-cols-4 grid-cols-2 gap-4">
        <Field label="Rounds" hint={value.stop_probability ? "The most that can be played" : "Up to 10,000"}>
          <NumberInput {...bind("rounds")} {...count} placeholder={String(roundsOf(value))} />
        </Field>
        <Field label="Stop probability" hint="Chance to end each round">
          <NumberInput {...bind("stop_probability")} {...chance} />
        </Field>
        <Field label="Noise" hint="Chance that a move flips">
          <NumberInput {...bind("noise")} {...chance} />
        </Field>
        <Field label="History window" hint="Rounds shown to a model">
          <NumberInput {...bind("window")} {...count} placeholder={String(DEFAULT_WINDOW)} />
        </Field>
        {PAYOFFS.map(({ name, label, hint, standard }) => (
          <Field key={name} label={label} hint={`Points for ${hint}`}>
            <NumberInput
              value={value.payoffs?.[name]}
              placeholder={String(standard)}
              onChange={(points) => onChange({ ...value, payoffs: { ...value.payoffs, [name]: points } })}
            />
          </Field>
        ))}
        {children}
      </div>
    </div>
  );
}
