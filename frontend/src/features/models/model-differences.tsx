import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { PairsTable } from "@/components/results/pairs-table";
import { Card } from "@/components/ui/card";
import { Select } from "@/components/ui/select";
import { Loaded } from "@/components/ui/states";
import { type FigureInfo, formatOf, type ModelCard } from "./cards";

const MOST_TESTED = 30;

type Props = { cards: ModelCard[]; figures: FigureInfo[]; chosen?: string; onChoose: (name: string) => void };

export function ModelDifferences({ cards, figures, chosen, onChoose }: Props) {
  const tested = figures.filter((each) => each.tested);
  const figure = (tested.find(({ name }) => name === chosen) ?? tested[0])?.name;
  const experiment = cards
    .slice(0, MOST_TESTED)
    .map((card) => card.experiment)
    .toSorted((a, b) => a - b);
  const differences = useQuery({
    queryKey: ["models", "compare", figure, experiment, cards.reduce((sum, { calls }) => sum + calls, 0)],
    queryFn: ({ signal }) =>
      unwrap(api.GET("/api/v1/models/compare", { signal, params: { query: { figure, experiment } } })),
    placeholderData: keepPreviousData,
  });
  const among = cards.length > MOST_TESTED ? ` of the table’s first ${MOST_TESTED}` : "";
  return (
    <Card
      flush
      title="Differences"
      description={`Every pair${among}, with Holm’s correction for their number.`}
    >
      <Select aria-label="Figure" value={figure} onChange={onChoose} className="mx-4 mb-1 max-w-56">
        {tested.map(({ name, label }) => (
          <option key={name} value={name}>
            {label}
          </option>
        ))}
      </Select>
      <Loaded query={differences}>
        {({ figure: shown, pairs }) => {
          const info = tested.find(({ name }) => name === shown);
          return (
            info && <PairsTable pairs={pairs} format={formatOf(info)} ofShares={info.unit !== "points"} />
          );
        }}
      </Loaded>
    </Card>
  );
}
