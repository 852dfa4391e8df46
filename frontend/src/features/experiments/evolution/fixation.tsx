import type { Schemas } from "@/api/client";
import { StatValue } from "@/components/results/stat";
import { Card } from "@/components/ui/card";
import { PagedTable } from "@/components/ui/paged-table";
import { Td, Th } from "@/components/ui/table";
import { Term } from "@/components/ui/tooltip";
import { number, percent, plural } from "@/lib/format";
import type { Slice } from "../slice";

const share = (value: number | null | undefined) => percent(value, 1);

export function Fixation({
  slice,
  evolution: { agents, moran, settings },
}: {
  slice: Slice;
  evolution: Schemas["Evolution"];
}) {
  const won = (slug: string) => moran.wins[slug]?.mean ?? 0;
  const ranked = [...agents.entries()].sort(([, a], [, b]) => won(b) - won(a));
  const undecided =
    moran.undecided > 0
      ? ` ${number(moran.undecided)} of ${plural(settings.runs, "run")} were still mixed at the end; add generations to decide them.`
      : "";
  return (
    <Card
      flush
      title="Fixation probabilities"
      description={`The exact chance that one mutant (row) takes over a population of residents (column). Bold with ▲ beats the ${share(moran.neutral)} of pure drift.${undecided}`}
    >
      <PagedTable
        label="Fixation probabilities"
        rows={ranked}
        head={
          <>
            <Th pinned>Agent</Th>
            <Th numeric className="border-r">
              <Term
                explanation={`The share of ${plural(settings.runs, "Moran run")} from an even mix that it took over, with a 95% interval.`}
              >
                Runs won
              </Term>
            </Th>
            {ranked.map(([, slug]) => (
              <Th key={slug} numeric>
                {slice.nameOf(slug)}
              </Th>
            ))}
          </>
        }
      >
        {([row, mutant]) => (
          <>
            <Th scope="row" pinned className="truncate max-sm:max-w-32">
              <span className="font-medium">{slice.nameOf(mutant)}</span>
            </Th>
            <Td numeric className="border-r">
              <StatValue stat={moran.wins[mutant]} format={share} n={settings.runs} />
            </Td>
            {ranked.map(([column, resident]) => {
              const chance = moran.fixation[row]?.[column] ?? 0;
              const favoured = chance > moran.neutral * (1 + 1e-6);
              return (
                <Td key={resident} numeric className={favoured ? "font-semibold text-accent" : "text-muted"}>
                  {favoured && <span className="mr-1 text-[0.6em]">▲</span>}
                  {row === column ? "–" : share(chance)}
                </Td>
              );
            })}
          </>
        )}
      </PagedTable>
    </Card>
  );
}
