/** The server names a wrong field by its key. These word its errors by the labels that the forms show. */
import { fieldFault, type Schemas } from "@/api/client";
import { isSetting, isTemplate, SETTINGS, TEMPLATES } from "@/components/game-settings/settings";
import { words } from "@/lib/format";

const LABELS: Record<string, string> = {
  budget_usd: "Budget in dollars",
  budget_calls: "Budget in calls",
  description: "Description",
  depth: "Look back",
  alpha: "α",
  cooperate: "P(C)",
  system_prompt_override: "System prompt override",
  messages: "Message",
  cc: "After CC",
  cd: "After CD",
  dc: "After DC",
  dd: "After DD",
  vars: "Variables",
  top_p: "Top p",
  logprobs: "Token probabilities",
  half_width: "Half-width",
  max_replicates: "Cap for each cell",
  precision: "",
  memory_one: "",
  content: "",
  game: "",
  factors: "",
};

/** What a position counts in each list. */
const ITEMS: Record<string, string> = { states: "State", pairs: "Pair" };

/** What follows a fault that is not about the field's own value. */
const ADVICE: Record<string, string> = {
  simulate: "Or name another model.",
  budget_usd: "Or empty Budget in dollars, and set Budget in calls.",
};

const NAMED_TEMPLATE = /\b(system|round|reask|chat) template\b/;

/** A form's own labels and advice, where they differ from the usual ones. */
export type Wording = { labels?: Record<string, string>; advice?: Record<string, string> };

function labelOf(field: string, labels: Record<string, string>): string {
  const path = field.split(".");
  const named = path[0] === "factors" && !isSetting(path[1] ?? "");
  const parts = path.map((part, at) => {
    if (named && at === 2) return `level “${part}”`;
    if (part === "templates" && at < path.length - 1) return "";
    if (path[at - 1] === "templates" && isTemplate(part)) return TEMPLATES[part].label;
    if (/^\d+$/.test(part)) {
      const item = ITEMS[path[at - 1] ?? ""] ?? (path[0] === "factors" && at === 2 ? "level" : undefined);
      return item ? `${item} ${Number(part) + 1}` : "";
    }
    if (part in ITEMS && at < path.length - 1) return "";
    return labels[part] ?? LABELS[part] ?? (isSetting(part) ? SETTINGS[part].label : words(part));
  });
  return [...new Set(parts)].filter(Boolean).join(", ") || words(field);
}

/** Words an error for a form: the field's label or some advice, with the server's cause. */
export function wordFault(fault: Error | Schemas["Reason"], { labels = {}, advice = {} }: Wording = {}) {
  const { field, cause } = fault instanceof Error ? (fieldFault(fault) ?? {}) : fault;
  if (!field || !cause) return fault.message;
  const label = labelOf(field, labels);
  if (cause.startsWith("It ")) return `${label}${cause.slice(2)}`;
  // A template's fault names the template itself.
  if (field.startsWith("game.templates.") && NAMED_TEMPLATE.test(cause))
    return cause.replace(NAMED_TEMPLATE, label.toLowerCase());
  const fix = advice[field] ?? ADVICE[field];
  return fix ? `${cause} ${fix}` : `${label}: ${cause}`;
}
