import type { Outline, Results } from "@/api/experiments";
import { describeFactors, type Factors, levelId, levelKey, levelLabel } from "@/components/results/levels";
import type { ExperimentSearch } from "./routes";

export const EVERY_LEVEL = -1;
export const EVERYONE = "*";

const SUBJECTS_AT_FIRST = 12;
const MOST_CELLS_IN_A_LINK = 300;
/** Up to here the page reads the results whole, so that every choice shows at once. */
const MOST_CELLS_READ_WHOLE = 200;
const MOST_LEVELS_SPLIT = 100;
const LONGEST_QUERY = 2000;

/** An agent under one set of factors. */
export type Subject = { agent: string; factors: Factors; simulated: boolean };

export type Slice = ReturnType<typeof sliceOf>;

/** Identifies a set of factor levels, whatever their order. */
export const conditionKey = (factors: Factors) =>
  JSON.stringify(Object.entries(factors).sort(([a], [b]) => (a < b ? -1 : 1)));

const subjectKey = ({ agent, factors }: Subject) => `${conditionKey(factors)}${agent}`;

type Choices = Pick<ExperimentSearch, "agent" | "at" | "levels" | "tab">;
type Narrowing = { level?: string[]; agent?: string[] };

/** Each factor with its levels, and which is chosen. Until the reader chooses, factors split while few lines result. */
function factorsOf(
  { conditions, players }: Omit<Outline, "cells">,
  { at = {}, levels: positions = {} }: Choices,
) {
  const found = new Map<string, Map<string, string>>();
  for (const factors of conditions) {
    for (const [name, level] of Object.entries(factors)) {
      found.set(name, (found.get(name) ?? new Map()).set(levelKey(level), levelLabel(level)));
    }
  }
  let subjects = players.filter((player) => !player.opponent_only).length;
  return [...found].map(([name, labels]) => {
    const levels = [...labels].map(([key, label]) => ({ key, label, id: levelId(key) }));
    const fits = subjects * levels.length <= SUBJECTS_AT_FIRST;
    if (fits) subjects *= levels.length;
    const position =
      name in at
        ? levels.findIndex(({ id }) => id === at[name])
        : (positions[name] ?? (fits ? EVERY_LEVEL : 0));
    const canSplit = levels.length <= MOST_LEVELS_SPLIT;
    return { name, levels, canSplit, position: position in levels ? position : canSplit ? EVERY_LEVEL : 0 };
  });
}

/** What to ask the server for, to show these choices. What would make the address too long is left to `holds`. */
export function narrowingOf(outline: Outline, choices: Choices): Narrowing {
  if (outline.cells <= MOST_CELLS_READ_WHOLE) return {};
  const fits = (values: string[]) => encodeURIComponent(values.join("&agent=")).length <= LONGEST_QUERY;
  const level = factorsOf(outline, choices)
    .flatMap(({ name, levels, position }) => (levels[position] ? [`${name}=${levels[position].key}`] : []))
    .filter((text) => fits([text]));
  const chosen = outline.players.filter(({ slug }) => slug === choices.agent);
  const agent = (chosen.length > 0 ? chosen : outline.players.filter((each) => !each.opponent_only)).map(
    ({ slug }) => slug,
  );
  // These tabs choose among all the agents themselves.
  const everyone = choices.agent === EVERYONE || choices.tab === "compare" || choices.tab === "evolution";
  return { level, agent: everyone || !fits(agent) ? undefined : agent };
}

/**
 * The part of the results that the reader has chosen, and how to name and link what is in it.
 * Results that were narrowed need the `outline`, which has the other levels.
 */
export function sliceOf(experiment: number, results: Results, choices: Choices, outline?: Outline) {
  const players = new Map(results.players.map((player) => [player.slug, player]));
  const names = results.players.map(({ name }) => name);
  const conditions = outline?.conditions ?? results.standings.map(({ factors }) => factors);
  const factors = factorsOf({ conditions, players: outline?.players ?? results.players }, choices);
  const split = factors
    .filter(({ position, levels }) => position === EVERY_LEVEL && levels.length > 1)
    .map(({ name }) => name);
  const agent = choices.agent === EVERYONE || players.has(choices.agent ?? "") ? choices.agent : undefined;

  const underLevels = (levels: Factors) =>
    factors.every(
      ({ name, levels: all, position }) =>
        position === EVERY_LEVEL || !(name in levels) || all[position]?.key === levelKey(levels[name]),
    );
  const holds = (subject: Subject) =>
    underLevels(subject.factors) &&
    (agent === EVERYONE || (agent ? subject.agent === agent : !players.get(subject.agent)?.opponent_only));

  function nameOf(slug: string) {
    const name = players.get(slug)?.name ?? slug;
    return names.indexOf(name) === names.lastIndexOf(name) ? name : `${name} (${slug})`;
  }
  const conditionOf = ({ factors }: { factors: Factors }) =>
    describeFactors(
      factors,
      split.filter((name) => name in factors),
    );

  // By α where there is one, so that Random(1.0) does not sort between Random(0.0) and Random(0.25).
  const alphaOf = (slug: string) => players.get(slug)?.alpha ?? -1;
  const inOrder = (a: string, b: string) => alphaOf(a) - alphaOf(b) || nameOf(a).localeCompare(nameOf(b));

  const bySubject = new Map<string, Results["groups"]>();
  for (const group of results.groups) {
    const key = subjectKey(group);
    if (!bySubject.get(key)?.push(group)) bySubject.set(key, [group]);
  }
  const groupsOf = (subject: Subject) =>
    (bySubject.get(subjectKey(subject)) ?? []).toSorted((a, b) => inOrder(a.opponent, b.opponent));
  const standings = results.standings.filter(holds);
  const looks = standings.map(subjectKey).sort();

  return {
    results,
    factors,
    /** All of the experiment's, in the order in which the server numbers them. */
    conditions,
    /** The levels to ask the server for. */
    level: outline && narrowingOf(outline, choices).level,
    /** The levels that are shown, as a link holds them. */
    at: Object.fromEntries(factors.map(({ name, levels, position }) => [name, levels[position]?.id ?? null])),
    /** The levels that everything shown shares, which no label names. */
    condition: describeFactors(
      standings[0]?.factors ?? {},
      Object.keys(standings[0]?.factors ?? {}).filter((name) => !split.includes(name)),
    ),
    agent,
    holds,
    standings,
    groups: standings.flatMap(groupsOf),
    groupsOf,
    inOrder,
    nameOf,
    conditionOf,
    /** For a legend, which must say "simulated" itself because it travels with a download. */
    labelOf: (subject: Subject) =>
      [`${nameOf(subject.agent)}${subject.simulated ? " (simulated)" : ""}`, conditionOf(subject)]
        .filter(Boolean)
        .join(", "),
    /** Which line look is this subject's, in every chart and whatever its rank. */
    lookOf: (subject: Subject) => Math.max(0, looks.indexOf(subjectKey(subject))),
    /** For a CSV. */
    columnsOf: ({ agent, simulated, factors }: Subject) => ({
      agent,
      simulated,
      ...Object.fromEntries(
        Object.entries(factors).map(([name, level]) => [
          `factor.${name}`,
          typeof level === "number" ? level : levelKey(level),
        ]),
      ),
    }),
    /** The matches behind a number. */
    matchesOf(subject: Subject, opponents?: string[]) {
      const cell = groupsOf(subject).flatMap((group) =>
        !opponents || opponents.includes(group.opponent) ? group.cells : [],
      );
      const search =
        cell.length > 0 && cell.length <= MOST_CELLS_IN_A_LINK
          ? { experiment, cell }
          : { experiment, agent: subject.agent };
      return { to: "/matches", search } as const;
    },
    filename: (what: string) => `experiment-${experiment}-${what}`,
  };
}
