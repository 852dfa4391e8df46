import { Link } from "@tanstack/react-router";
import { ArrowDown, ArrowUp } from "lucide-react";
import { LinkedCell } from "@/components/results/linked-cell";
import { spreadOf } from "@/components/results/stat";
import { Card } from "@/components/ui/card";
import { Table, Td, Th } from "@/components/ui/table";
import { Tooltip } from "@/components/ui/tooltip";
import { dollars } from "@/lib/format";
import { type FigureInfo, formatOf, type ModelCard, probeOf, sourceOf } from "./cards";

export type Order = { sort: string; descending: boolean };

type Props = { cards: ModelCard[]; figures: FigureInfo[]; order: Order; onOrder: (order: Order) => void };

export function ModelsTable({ cards, figures, order, onOrder }: Props) {
  const columns = [
    { name: "model", label: "Model", description: "The name that was asked for." },
    ...figures,
    {
      name: "nearest",
      label: "Nearest strategy",
      description: "The known strategy most like its probed rule.",
    },
    { name: "cost", label: "Cost", description: "What its battery cost." },
  ];
  const Arrow = order.descending ? ArrowDown : ArrowUp;
  return (
    <Card
      flush
      title="Side by side"
      description="Means with 95% intervals; effects are in percentage points. No column is a measure of virtue, so sort by any. Click a figure for the replies behind it."
    >
      <Table label="Models">
        <thead>
          <tr>
            {columns.map(({ name, label, description }, index) => (
              <Th
                key={name}
                pinned={index === 0}
                numeric={index > 0}
                className="whitespace-normal! align-bottom"
                aria-sort={name !== order.sort ? undefined : order.descending ? "descending" : "ascending"}
              >
                <Tooltip content={description}>
                  <button
                    type="button"
                    className="min-h-6 [text-align:inherit] hover:text-ink in-aria-[sort]:text-ink"
                    onClick={() =>
                      onOrder({ sort: name, descending: name === order.sort && !order.descending })
                    }
                  >
                    {label}
                    {name === order.sort && <Arrow className="ml-1 inline size-3" />}
                  </button>
                </Tooltip>
              </Th>
            ))}
          </tr>
        </thead>
        <tbody>
          {cards.map((card) => (
            <tr key={card.experiment}>
              <Th scope="row" pinned>
                <Link
                  to="/models"
                  search
                  hash={`battery-${card.experiment}`}
                  className="wrap-anywhere line-clamp-3 w-28 font-medium hover:underline sm:w-36"
                >
                  {card.name}
                </Link>
              </Th>
              {figures.map((info) => {
                const [stat, format] = [card.figures[info.name], formatOf(info)];
                return (
                  <LinkedCell key={info.name} link={sourceOf(card, info.name)} tabIndex={0}>
                    <span className="block font-medium">{format(stat?.mean)}</span>
                    <span className="block text-[0.6875rem] text-muted leading-4">
                      {stat?.mean == null ? "not measured" : spreadOf(stat, format, "computed")}
                    </span>
                  </LinkedCell>
                );
              })}
              <LinkedCell link={probeOf(card)}>{card.nearest[0]?.name ?? "–"}</LinkedCell>
              <Td numeric>{dollars(card.cost_usd)}</Td>
            </tr>
          ))}
        </tbody>
      </Table>
    </Card>
  );
}
