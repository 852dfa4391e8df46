import ts from "typescript";
import { expect, test } from "vitest";
import { definesRule, hasPersona, ownModel } from "./agents";
import { groupAgents, kindLabel, presenceOf } from "./kinds";
import type { Agent, OwnAgent } from "./types";

/** The lines that read a `kind` or a `played_by`. Writing one, as a definition does, is no reading. */
function kindReads(source: string): number[] {
  const file = ts.createSourceFile("source.tsx", source, ts.ScriptTarget.Latest, true);
  const lines: number[] = [];
  function visit(node: ts.Node) {
    const named = (ts.isIdentifier(node) || ts.isStringLiteral(node)) && /^(kind|played_by)$/.test(node.text);
    if (named && !(ts.isPropertyAssignment(node.parent) && node.parent.name === node))
      lines.push(file.getLineAndCharacterOfPosition(node.getStart()).line + 1);
    ts.forEachChild(node, visit);
  }
  visit(file);
  return lines;
}

test.each([
  ['agent.kind === "llm"', [1]],
  ["const { kind: sort } = agent", [1]],
  ['player.played_by === "model"', [1]],
  ['LABELS[agent["kind"]]', [1]],
  ['const opponent = { kind: "policy" }', []],
])("%s reads a kind on the lines %j", (source, lines) => {
  expect(kindReads(source)).toEqual(lines);
});

test("only the table of kinds, and the editor's choice of a form, read a player's kind", () => {
  const sources = import.meta.glob<string>(["/src/**/*.{ts,tsx}", "!**/*.{gen,test}.ts"], {
    query: "?raw",
    import: "default",
    eager: true,
  });
  const readers = Object.entries(sources).filter(
    ([, source]) => /kind|played_by/.test(source) && kindReads(source).length > 0,
  );
  expect(readers.map(([path]) => path)).toEqual([
    "/src/api/kinds.ts",
    "/src/features/agents/editor/agent-draft.ts",
  ]);
});

test("an agent of an unknown kind has a label and a group, and no persona, model or rule", () => {
  const robot = { kind: "robot", name: "Mine", rule: null } as unknown as Agent;
  const policy = (alpha: number | null) => ({ kind: "policy", alpha }) as Agent;
  expect(kindLabel(robot)).toBe("Robot");
  expect([hasPersona(robot), definesRule(robot), ownModel(robot)]).toEqual([false, false, undefined]);
  expect(groupAgents([robot, policy(0), policy(null)]).map(({ title, agents }) => [title, agents])).toEqual([
    ["Policies", [policy(null)]],
    ["Random(α)", [policy(0)]],
    ["Other players", [robot]],
  ]);
});

test.each([
  ["mine", "function", "1", "present"],
  ["mine", "function", "2", "changed"],
  ["mine", "remote", null, "absent"],
  ["tft", "function", "1", "absent"],
  ["other", "function", "1", "absent"],
  ["axelrod:Gradual", "axelrod", null, "present"],
])("%s, which played as a %s with the hash %s, is %s", (slug, kind, source_hash, presence) => {
  const roster = [
    { slug: "mine", kind: "function", source_hash: "1", earlier_hashes: [] },
    { slug: "tft", kind: "policy" },
  ] as Agent[];
  expect(presenceOf(slug, { kind, source_hash } as OwnAgent, roster)).toBe(presence);
});
