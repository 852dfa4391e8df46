/** A game's settings in words. */
import type { GameInput, Seat } from "@/api/types";
import { number, percent, plural } from "@/lib/format";
import { isSymmetric, listPayoffs } from "./payoffs";
import { MAX_ROUNDS, namesOf, optionLabel, SETTINGS, TEMPLATES, TREATMENTS } from "./settings";

/** The most rounds that a game can last, with the server's default where it sets none. */
export const roundsOf = (game: GameInput) => game.rounds ?? (game.stop_probability ? MAX_ROUNDS : 100);

/** A seat's four payoffs in a line, such as "5 / 3 / 1 / 0". */
export const describePayoffs = (game: GameInput, seat: Seat) =>
  listPayoffs(game, seat)
    .map((points) => number(points, 6))
    .join(" / ");

/** The treatments that are not at their standard, such as "framing: neutral". */
export function describeTreatments(game: GameInput): string[] {
  const chosen = namesOf(TREATMENTS).flatMap((name) => {
    const setting = SETTINGS[name];
    const option = optionLabel(setting, game[name]);
    if (setting.control !== "choice" || !option || game[name] === setting.options[0]?.[0]) return [];
    return `${setting.label}: ${option}`.toLowerCase();
  });
  const labels = game.labels ? [`labels: ${game.labels.cooperate}, ${game.labels.defect}`] : [];
  return [...chosen, ...labels];
}

/** The wording that is not the standard one, such as "own round template". */
export function describeTemplates({ prompt, templates }: GameInput): string[] {
  const own = namesOf(TEMPLATES).flatMap((name) => {
    if (templates?.[name] == null) return [];
    return name === "system" && !templates[name]
      ? "no system message"
      : `own ${TEMPLATES[name].label.toLowerCase()}`;
  });
  return [...own, ...(prompt ? ["own prompt"] : [])];
}

/** All that changes what a model is told. */
export const describeWording = (game: GameInput) => [...describeTreatments(game), ...describeTemplates(game)];

/** A game in one line, such as "100 rounds · payoffs 5 / 3 / 1 / 0". */
export function describeGame(game: GameInput): string {
  const length = game.stop_probability
    ? `${percent(game.stop_probability, 1)} chance to stop each round`
    : plural(roundsOf(game), "round");
  const noise = game.noise ? [`${percent(game.noise, 1)} noise`] : [];
  const ofB = isSymmetric(game) ? "" : ` for A, ${describePayoffs(game, "b")} for B`;
  return [length, ...noise, `payoffs ${describePayoffs(game, "a")}${ofB}`, ...describeWording(game)].join(
    " · ",
  );
}
