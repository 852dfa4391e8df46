/** Named levels as a form holds them: in a list and as text, so that a half-typed one loses nothing. */
import type { Bundle } from "@/components/game-settings/factors";
import { readMapping, writeMapping } from "@/lib/yaml";

export type NamedLevel = { name: string; settings: string };

export const BLANK_NAMED_LEVEL: NamedLevel = { name: "", settings: "" };

export const namedLevelsOf = (levels: Record<string, Bundle>): NamedLevel[] =>
  Object.entries(levels).map(([name, bundle]) => ({ name, settings: writeMapping(bundle) }));

const begun = ({ name, settings }: NamedLevel) => Boolean(name.trim() || settings.trim());

/** The levels to send, without those not yet begun. Ask `faultOfLevels` first. */
export const toBundles = (levels: NamedLevel[]): Record<string, Bundle> =>
  Object.fromEntries(
    levels.filter(begun).map(({ name, settings }) => [name.trim(), readMapping(settings).mapping]),
  );

/** Why these levels cannot be sent, if they cannot. `taken` are the names that the factor already has. */
export function faultOfLevels(
  factor: string,
  levels: NamedLevel[],
  taken: string[] = [],
): string | undefined {
  const seen = new Set(taken);
  for (const [index, level] of levels.entries()) {
    if (!begun(level)) continue;
    const name = level.name.trim();
    if (!name) return `Level ${index + 1} of “${factor}” needs a name.`;
    if (seen.has(name)) return `“${factor}” has two levels named “${name}”. Rename one.`;
    seen.add(name);
    const { fault } = readMapping(level.settings);
    if (fault) return `Level “${name}” of “${factor}”: ${fault}`;
  }
}
