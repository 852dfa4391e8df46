import { fieldFault } from "@/api/client";
import { isTemplate, type TemplateName } from "./settings";

/** The template that an error blames, if any. A prompt with placeholders stands for the round's. */
export function blamedTemplate(error: unknown): TemplateName | undefined {
  const field = fieldFault(error)?.field ?? "";
  if (field === "game.prompt") return "round";
  const name = field.replace("game.templates.", "");
  return name !== field && isTemplate(name) ? name : undefined;
}

/** The line of `text` that a message names, and where it starts. */
export function namedLine(message: string, text: string) {
  const number = Number(/\bline (\d+)/i.exec(message)?.[1]);
  const lines = text.split("\n");
  const line = lines[number - 1];
  if (line === undefined) return undefined;
  const start = lines.slice(0, number - 1).reduce((sum, { length }) => sum + length + 1, 0);
  return { number, text: line, start };
}
