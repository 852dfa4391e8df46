/** What the parts of the Models page share: the cards' figures as text, their links, and their order. */
import { linkOptions } from "@tanstack/react-router";
import type { Schemas } from "@/api/client";
import type { Format } from "@/components/results/stat";
import { fixed, percent, signed } from "@/lib/format";

export type ModelCard = Schemas["ModelCard"];
export type FigureInfo = Schemas["FigureInfo"];

export function formatOf({ unit }: FigureInfo): Format {
  if (unit === "points") return (value) => fixed(value).replace("-", "−");
  return unit === "share" ? (value) => percent(value) : (value) => signed(value, true);
}

export const matchesOf = (card: ModelCard, cell: number[]) =>
  linkOptions({ to: "/matches", search: { experiment: card.experiment, cell } });

export const probeOf = (card: ModelCard) =>
  linkOptions({ to: "/probes/$id", params: { id: String(card.probe) } });

export const checkOf = (card: ModelCard) =>
  linkOptions({ to: "/checks/$id", params: { id: String(card.check) } });

/** Where the replies behind a figure are. */
export function sourceOf(card: ModelCard, figure: string) {
  const cells = card.figures[figure]?.cells ?? [];
  if (cells.length > 0) return matchesOf(card, cells);
  return figure === "comprehension" ? checkOf(card) : probeOf(card);
}

function keyOf(card: ModelCard, column: string): string | number | null {
  if (column === "cost") return card.cost_usd;
  if (column === "nearest") return card.nearest[0]?.name ?? null;
  return card.figures[column] ? card.figures[column].mean : card.name;
}

/** By one column. What was not measured comes last in either direction. */
export function sorted(cards: ModelCard[], column: string, descending: boolean): ModelCard[] {
  return cards.toSorted((first, second) => {
    const [a, b] = [keyOf(first, column), keyOf(second, column)];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const order = typeof a === "number" && typeof b === "number" ? a - b : String(a).localeCompare(String(b));
    return descending ? -order : order;
  });
}
