import type { GameInput } from "@/api/types";
import { levelLabel } from "@/components/results/levels";
import { isSetting, optionLabel, RULES, SETTINGS, TREATMENTS } from "./settings";

/** The settings that a named level stands for. */
export type Bundle = Record<string, unknown>;
/** The values of one setting, or named levels. */
export type Levels = unknown[] | Record<string, Bundle>;
export type Factors = Record<string, Levels>;

/** Each level in a few words. */
export const levelNames = (levels: Levels) =>
  Array.isArray(levels) ? levels.map(levelLabel) : Object.keys(levels);

/** Each level with its label in a menu, and the game settings that it changes. */
export function levelsOf(factor: string, levels: Levels): { label: string; settings: GameInput }[] {
  const ofGame = (bundle: Bundle) =>
    Object.fromEntries(Object.entries(bundle).filter(([name]) => name in RULES || name in TREATMENTS));
  if (!Array.isArray(levels))
    return Object.entries(levels).map(([label, bundle]) => ({ label, settings: ofGame(bundle) }));
  return levels.map((level, index) => ({
    label:
      (isSetting(factor) && optionLabel(SETTINGS[factor], level)) ||
      (typeof level === "number" ? String(level) : `Level ${index + 1}`),
    settings: ofGame({ [factor]: level }),
  }));
}

/** Every value that a setting takes, in the game itself or at some level. */
export function valuesOf<Name extends keyof GameInput>(name: Name, game: GameInput, factors: Factors) {
  const varied = Object.entries(factors).flatMap(([factor, levels]) => levelsOf(factor, levels));
  return [...(name in factors ? [] : [game[name]]), ...varied.map(({ settings }) => settings[name])];
}

/** The game at a level, which changes only the payoffs and the templates that it names. */
export function atLevel(game: GameInput, level: GameInput): GameInput {
  const parts = (["payoffs", "payoffs_b", "templates"] as const).flatMap((name) =>
    level[name] ? [[name, { ...game[name], ...level[name] }]] : [],
  );
  return { ...game, ...level, ...Object.fromEntries(parts) };
}
