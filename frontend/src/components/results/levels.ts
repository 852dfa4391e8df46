import { shorten } from "@/lib/format";

export type Factors = Record<string, unknown>;

/** A level as the API reads it back: plain text, or JSON. */
export const levelKey = (level: unknown) => (typeof level === "string" ? level : JSON.stringify(level));

/** A model's parameters whose value alone would not say what it is. */
const NAMED_PARTS: Record<string, string> = { top_p: "top p", logprobs: "token probabilities" };

/** Words a factor's level, of any type, on one line. */
export function levelLabel(level: unknown): string {
  if (level === null || level === undefined) return "unset";
  if (typeof level === "boolean") return level ? "on" : "off";
  if (typeof level === "object")
    return (
      Object.entries(level)
        .filter(([, part]) => part !== null)
        .map(([name, part]) => (name in NAMED_PARTS ? `${NAMED_PARTS[name]} ` : "") + levelLabel(part))
        .join(" / ") || "standard"
    );
  return String(level).replaceAll(/\s+/g, " ") || "empty";
}

const LONGEST_LABEL = 48;

/** Such as "noise 0.05, gpt-6-luna". */
export function describeFactors(factors: Factors, names = Object.keys(factors)): string {
  return names
    .map((name) => {
      const label = shorten(levelLabel(factors[name]), LONGEST_LABEL);
      return name === "llm" ? label : `${name.replaceAll("_", " ")} ${label}`;
    })
    .join(", ");
}

const LONGEST_ID = 40;

/** A level's name in a link, from its key. A long one, such as a prompt, is cut short and given an FNV-1a hash. */
export function levelId(key: string): string {
  const letters = [...key];
  if (letters.length <= LONGEST_ID) return key;
  const hash = letters.reduce(
    (sum, letter) => Math.imul(sum ^ (letter.codePointAt(0) ?? 0), 16777619),
    2166136261,
  );
  return `${letters.slice(0, 24).join("")}~${(hash >>> 0).toString(36)}`;
}
