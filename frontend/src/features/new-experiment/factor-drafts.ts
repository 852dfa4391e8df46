import { filledLevels } from "@/components/design/level-list";
import { faultOfLevels, type NamedLevel, namedLevelsOf, toBundles } from "@/components/design/named-levels";
import { type Factors, levelNames } from "@/components/game-settings/factors";
import { isSetting, SETTINGS } from "@/components/game-settings/settings";

export type NamedFactor = { name: string; levels: NamedLevel[] };

/** A setting's levels are under its name. A named factor keeps its key, and so its place, while it is renamed. */
export type FactorDrafts = Record<string, unknown[] | NamedFactor>;

export const factorDraftsOf = (factors: Factors = {}): FactorDrafts =>
  Object.fromEntries(
    Object.entries(factors).map(([name, levels]) => [
      name,
      Array.isArray(levels) ? levels : { name, levels: namedLevelsOf(levels) },
    ]),
  );

/** A factor that is still being filled in varies nothing yet. */
export function toFactors(drafts: FactorDrafts): Factors {
  const factors = Object.entries(drafts).map(([key, draft]) =>
    Array.isArray(draft)
      ? ([key, filledLevels(draft)] as const)
      : ([draft.name.trim(), toBundles(draft.levels)] as const),
  );
  return Object.fromEntries(factors.filter(([name, levels]) => name && levelNames(levels).length > 0));
}

/** Why the named factors cannot be sent as they stand, if they cannot. */
export function faultOfFactors(drafts: FactorDrafts): string | undefined {
  const seen = new Set<string>();
  for (const draft of Object.values(drafts)) {
    if (Array.isArray(draft) || Object.keys(toBundles(draft.levels)).length === 0) continue;
    const name = draft.name.trim();
    if (!name) return "A factor with named levels needs a name of its own.";
    if (isSetting(name))
      return `“${name}” stands for the setting ${SETTINGS[name].label}. Give the factor another name.`;
    if (seen.has(name)) return `Two factors are named “${name}”. Rename one.`;
    seen.add(name);
    const fault = faultOfLevels(name, draft.levels);
    if (fault) return fault;
  }
}
