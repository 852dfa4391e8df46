/** Everything that can be set for a game or varied as a factor: its name, its control and its usual levels. */
import type { GameInput, Templates } from "@/api/types";

type Option = readonly [value: string | boolean | null, label: string];

export type Setting = { label: string; hint: string } & (
  | { control: "number"; range: { min: number; max: number; step?: 1 }; standard: number; levels: number[] }
  // The first option is the standard one.
  | { control: "choice"; options: readonly Option[] }
  | { control: "word"; standard: string; levels: string[] }
  | {
      control: "payoffs" /** What stands in an empty box, if not the standard. */;
      blank?: string;
      levels: unknown[];
    }
  | { control: "labels" | "placeholders" | "templates" | "phrases" | "model"; levels: unknown[] }
);

export const MAX_ROUNDS = 10_000;
const COUNT = { control: "number", range: { min: 1, max: MAX_ROUNDS, step: 1 } } as const;
const CHANCE = { control: "number", range: { min: 0, max: 1 }, standard: 0 } as const;
const choice = (options: Record<string, string>) =>
  ({ control: "choice", options: Object.entries(options) }) as const;
const flag = (off: string, on: string) =>
  ({
    control: "choice",
    options: [
      [false, off],
      [true, on],
    ],
  }) as const;

export const PAYOFFS = [
  { name: "temptation", label: "Temptation", hint: "D against C", standard: 5 },
  { name: "reward", label: "Reward", hint: "C against C", standard: 3 },
  { name: "punishment", label: "Punishment", hint: "D against D", standard: 1 },
  { name: "sucker", label: "Sucker", hint: "C against D", standard: 0 },
] as const;

/** A level that has been added but not filled in. It is never sent. */
export const BLANK_LEVEL = "";

const MODEL = {
  llm: { label: "Model", hint: "Plays every persona", control: "model", levels: [BLANK_LEVEL, BLANK_LEVEL] },
  temperature: {
    label: "Temperature",
    hint: "How freely a model samples",
    control: "number",
    range: { min: 0, max: 2 },
    standard: 0,
    levels: [0, 1],
  },
} satisfies Record<string, Setting>;

export const RULES = {
  rounds: { label: "Rounds", hint: "Up to 10,000", ...COUNT, standard: 100, levels: [10, 100] },
  stop_probability: {
    label: "Stop probability",
    hint: "Chance to end each round",
    ...CHANCE,
    levels: [0.1, 0.5],
  },
  noise: { label: "Noise", hint: "Chance that a move flips", ...CHANCE, levels: [0, 0.05] },
  window: {
    label: "History window",
    hint: "Rounds shown to a model",
    ...COUNT,
    standard: 10,
    levels: [1, 10],
  },
  payoffs: {
    label: "Payoffs",
    hint: "Points for each outcome",
    control: "payoffs",
    levels: [{}, { temptation: 4 }],
  },
  payoffs_b: {
    label: "Payoffs of seat B",
    hint: "From its own side",
    control: "payoffs",
    blank: "As A",
    levels: [{}, { temptation: 4 }],
  },
} satisfies Record<string, Setting>;

export const TREATMENTS = {
  framing: {
    label: "Framing",
    hint: "The story that is told",
    ...choice({ named: "Named", neutral: "Neutral", business: "Business", diplomacy: "Diplomacy" }),
  },
  labels: {
    label: "Labels",
    hint: "Words for C and for D",
    control: "labels",
    levels: [null, { cooperate: "J", defect: "F" }],
  },
  shuffle_options: { label: "Option order", hint: "Shuffles are seeded", ...flag("Fixed", "Shuffled") },
  memory: {
    label: "Memory",
    hint: "How much past is shown",
    ...choice({ window: "Window", full: "Full", summary: "Window and counts", none: "None" }),
  },
  announce_horizon: { label: "Horizon", hint: "Whether the length is told", ...flag("Hidden", "Announced") },
  announce_noise: {
    label: "Chance of noise",
    hint: "Whether it is told",
    ...flag("Hidden", "Announced"),
  },
  goal: {
    label: "Goal",
    hint: "Replaces the persona’s",
    control: "choice",
    options: [
      [null, "Unchanged"],
      ["joint", "Joint score"],
      ["own", "Own score"],
      ["gap", "Largest lead"],
    ],
  },
  chat: { label: "Chat", hint: "A message before each move", ...flag("Off", "On") },
  protocol: {
    label: "Protocol",
    hint: "What a message may hold",
    ...choice({ none: "None", schema: "Schema", filtered: "Filtered" }),
  },
  identity: {
    label: "Identity",
    hint: "Recall of earlier replicates",
    ...choice({ fresh: "Fresh", persistent: "Persistent" }),
  },
  tools: { label: "Decoy tools", hint: "They refuse, and are logged", ...flag("Off", "Offered") },
  answer: {
    label: "Answer",
    hint: "How a reply is read",
    ...choice({
      auto: "Auto",
      exact: "Exact",
      last_line: "Last line",
      json: "JSON",
      schema: "Schema",
    }),
  },
  answer_field: {
    label: "Answer field",
    hint: "The JSON field with the move",
    control: "word",
    standard: "move",
    levels: ["move", "action"],
  },
  blocked_phrases: {
    label: "Blocked phrases",
    hint: "One to a line. A message that holds one is blocked",
    control: "phrases",
    levels: [[]],
  },
  prompt: {
    label: "Your own round prompt",
    hint: "Empty for the standard one",
    control: "placeholders",
    levels: [null],
  },
  templates: {
    label: "Templates",
    hint: "The wording, in Jinja",
    control: "templates",
    levels: [{}, { system: "" }],
  },
} satisfies Record<Exclude<keyof GameInput, keyof typeof RULES>, Setting>;

export const TEMPLATES = {
  system: { short: "System", label: "System template", sent: "System prompt" },
  round: { short: "Round", label: "Round template", sent: "Round prompt" },
  reask: { short: "Re-ask", label: "Re-ask template", sent: "Re-ask, after a reply with no move" },
  chat: { short: "Chat", label: "Chat template", sent: "Chat prompt, sent before each round" },
} satisfies Record<keyof Templates, object>;

export type TemplateName = keyof typeof TEMPLATES;

export const SETTING_GROUPS = { Model: MODEL, Rules: RULES, Treatments: TREATMENTS };
export const SETTINGS: Record<SettingName, Setting> = { ...MODEL, ...RULES, ...TREATMENTS };
export type SettingName = keyof GameInput | keyof typeof MODEL;

/** The keys of a table of settings, with their type. */
export const namesOf = <T extends object>(settings: T) => Object.keys(settings) as (keyof T)[];
export const isSetting = (name: string): name is SettingName => Object.hasOwn(SETTINGS, name);
export const isTemplate = (name: string): name is TemplateName => Object.hasOwn(TEMPLATES, name);

/** The levels that a setting starts with when it becomes a factor. */
export function usualLevels(setting: Setting): unknown[] {
  return setting.control === "choice" ? setting.options.map(([value]) => value) : setting.levels;
}

/** The label of a choice's value. Other settings have none. */
export function optionLabel(setting: Setting, value: unknown): string | undefined {
  return setting.control === "choice" ? setting.options.find(([each]) => each === value)?.[1] : undefined;
}

/** The server turns a setting on or off, where the form has a choice of two words. */
const withOptions = (message: string) =>
  message.replace(
    /\b([Tt])urn '(\w+)' (on|off)\b/g,
    (advice, initial: string, key: string, state: string) => {
      const option = isSetting(key) && optionLabel(SETTINGS[key], state === "on");
      return option ? `${initial === "T" ? "Set" : "set"} '${key}' to “${option}”` : advice;
    },
  );

/** The server names a setting by its key in quotes. This names it by the form's label. */
export const withLabels = (message: string) =>
  withOptions(message).replace(
    /'(templates\.)?(\w+)'/g,
    (quoted, template: string | undefined, key: string) => {
      if (template) return isTemplate(key) ? `“${TEMPLATES[key].label}”` : quoted;
      return isSetting(key) ? `“${SETTINGS[key].label}”` : quoted;
    },
  );
