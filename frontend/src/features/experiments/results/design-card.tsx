import type { Experiment } from "@/api/experiments";
import { describeGame } from "@/components/game-settings/describe";
import { levelNames } from "@/components/game-settings/factors";
import { levelLabel } from "@/components/results/levels";
import { Card } from "@/components/ui/card";
import { Disclosure } from "@/components/ui/disclosure";
import { Fact, Facts } from "@/components/ui/facts";
import { TextBlock } from "@/components/ui/text-block";
import { range, words } from "@/lib/format";
import type { Slice } from "../slice";
import { useMetrics } from "./cells";

export function DesignCard({ experiment, slice }: { experiment: Experiment; slice: Slice }) {
  const { design, seed, version, created_at } = experiment;
  const { find } = useMetrics();
  const named = (slugs: string[]) => slugs.map(slice.nameOf).join(", ");
  const lines = design && [
    ...(design.pairs
      ? [["Pairs", design.pairs.map((pair) => pair.map(slice.nameOf).join(" vs ")).join(", ")]]
      : [
          ["Agents", named(design.agents)],
          ["Opponents", design.opponents ? named(design.opponents) : "One another, and themselves"],
        ]),
    [Object.keys(design.factors).length > 0 ? "Game, before factors" : "Game", describeGame(design.game)],
    ...(design.precision
      ? [
          [
            "Precision",
            `${find(design.precision.metric)?.label ?? design.precision.metric} within ±${design.precision.half_width}`,
          ],
        ]
      : []),
    ...(design.llm ? [["Model", levelLabel(design.llm)]] : []),
    ...Object.entries(design.factors).map(([name, levels]) => [
      `Factor: ${words(name).toLowerCase()}`,
      levelNames(levels).join(" · "),
    ]),
  ];
  return (
    <Card
      title="Design"
      description={
        design
          ? "The report, under Export, adds the exact prompts and agents."
          : experiment.room
            ? "A class played these games in a room. Each stage is a level of the factor Stage, and People are all the students."
            : "These games were played elsewhere, so their design is not known here."
      }
    >
      {lines && (
        <dl className="grid gap-x-6 gap-y-1 sm:grid-cols-[auto_1fr] sm:gap-y-2">
          {lines.map(([label, text]) => (
            <div key={label} className="contents">
              <dt className="text-muted">{label}</dt>
              <dd className="wrap-anywhere line-clamp-4 max-sm:mb-2">{text}</dd>
            </div>
          ))}
        </dl>
      )}
      <Facts>
        {design && (
          <Fact label="Replicates">
            {range([design.replicates, design.precision?.max_replicates ?? design.replicates])}
          </Fact>
        )}
        {seed !== null && <Fact label="Seed">{seed}</Fact>}
        <Fact label={experiment.imported ? "Imported" : "Started"}>
          {new Date(created_at).toLocaleDateString("en-GB", { dateStyle: "medium" })}
        </Fact>
        <Fact label="PD Arena version">{version}</Fact>
      </Facts>
      {design && (
        <Disclosure title="As a document" summary="For the API or pd-arena run">
          <TextBlock label="Design" text={JSON.stringify(design, null, 2)} />
        </Disclosure>
      )}
    </Card>
  );
}
