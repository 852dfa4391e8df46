import { Hourglass } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useMemo } from "react";
import type { Experiment } from "@/api/experiments";
import { hasReplies } from "@/api/kinds";
import { isActive } from "@/api/status";
import { Card } from "@/components/ui/card";
import { Empty } from "@/components/ui/states";
import { Tabs } from "@/components/ui/tabs";
import { AuditTab } from "./audit/audit-tab";
import { Evolution } from "./evolution/evolution";
import { isRoundRobin } from "./experiment-labels";
import { Adherence } from "./results/adherence";
import { Compare } from "./results/compare";
import { Curves } from "./results/curves";
import { DesignCard } from "./results/design-card";
import { HeatMaps } from "./results/heat-maps";
import { MethodsCard } from "./results/methods-card";
import { OverRounds } from "./results/over-rounds";
import { Pairings } from "./results/pairings";
import { Profile } from "./results/profile";
import { QualityTable } from "./results/quality-table";
import { Robustness } from "./results/robustness";
import { Standings } from "./results/standings";
import { Strategies } from "./results/strategies";
import { sliceOf } from "./slice";
import { SliceControls } from "./slice-controls";
import { useChoices } from "./use-choices";
import type { Found } from "./use-results";

type Props = { experiment: Experiment; found: Found };

export function ResultTabs({ experiment, found: { results, outline, choices, stale } }: Props) {
  const [{ tab: wanted, agent, at, levels }, choose] = useChoices();
  const chosen = useMemo(
    () => sliceOf(experiment.id, results, { agent, at, levels }, outline),
    [experiment.id, results, agent, at, levels, outline],
  );
  // Until the rows of a new choice arrive, the earlier ones stay, under the labels that they had.
  const slice = useMemo(
    () => (stale ? sliceOf(experiment.id, results, choices, outline) : chosen),
    [stale, experiment.id, results, choices, outline, chosen],
  );
  // A level that is shown by default or by position goes into the link by name, since Extend can move it.
  const unnamed = Object.entries(chosen.at).some(
    ([name, id]) => (id !== null || levels) && !(at && name in at),
  );
  const nameLevels = useEffectEvent(() => choose({ at: chosen.at, levels: undefined }));
  useEffect(() => {
    if (unnamed) nameLevels();
  }, [unnamed]);
  const both = { experiment, slice };
  // A design whose opponents are all Random(α) was run for its curve.
  const curveFirst =
    results.players.every(({ alpha, opponent_only }) => !opponent_only || alpha !== null) &&
    results.players.some(({ opponent_only }) => opponent_only);

  const crossed = slice.factors.length > 1;

  const played = (content: ReactNode) =>
    results.quality.completed > 0 ? content : <NothingYet experiment={experiment} />;
  const withControls = (content: ReactNode) => (
    <>
      <SliceControls experiment={experiment.id} slice={chosen} />
      <div aria-busy={stale} className="contents aria-busy:cursor-progress aria-busy:*:opacity-60">
        {content}
      </div>
    </>
  );
  const sliced = (content: ReactNode) => played(withControls(content));
  const curves = <Curves slice={slice} />;
  const tabs = [
    {
      value: "overview",
      label: "Overview",
      content: sliced(
        <>
          {experiment.room && <OverRounds {...both} />}
          {experiment.room && <Pairings slice={slice} />}
          {curveFirst && curves}
          <Standings slice={slice} />
          {crossed && <Robustness slice={slice} />}
          <HeatMaps slice={slice} />
          {!curveFirst && curves}
          {!crossed && <Robustness slice={slice} />}
        </>,
      ),
    },
    {
      value: "behaviour",
      label: "Behaviour",
      content: sliced(
        <>
          <OverRounds {...both} />
          <Profile slice={slice} />
        </>,
      ),
    },
    {
      value: "strategies",
      label: "Strategies",
      content: sliced(
        <>
          <Strategies {...both} />
          <Adherence slice={slice} />
        </>,
      ),
    },
    { value: "pairings", label: "Pairings", content: sliced(<Pairings slice={slice} />) },
    { value: "compare", label: "Compare", content: played(<Compare {...both} />) },
    ...(isRoundRobin(experiment) && results.players.length > 1
      ? [{ value: "evolution", label: "Evolution", content: played(<Evolution {...both} />) }]
      : []),
    {
      value: "design",
      label: "Design and quality",
      content: (
        <>
          <DesignCard {...both} />
          {slice.standings.length > 0 && withControls(<QualityTable slice={slice} />)}
          <MethodsCard experiment={experiment} />
        </>
      ),
    },
    ...(results.players.some(hasReplies)
      ? [{ value: "audit", label: "Audit", content: <AuditTab id={experiment.id} audit={results.audit} /> }]
      : []),
  ];
  const tab = tabs.find(({ value }) => value === wanted) ?? tabs[0];
  return (
    <Tabs label="Results" tabs={tabs} value={tab?.value ?? ""} onChange={(value) => choose({ tab: value })}>
      {tab?.content}
    </Tabs>
  );
}

function NothingYet({ experiment }: { experiment: Experiment }) {
  return (
    <Card>
      <Empty title="No match has completed yet" icon={Hourglass}>
        {isActive(experiment.status)
          ? "Results fill in here as matches finish."
          : experiment.room
            ? "Only completed matches enter results. The rounds of the others are under Export."
            : `Only completed matches enter results. ${experiment.status === "completed" ? "Retry" : "Resume"} to play on.`}
      </Empty>
    </Card>
  );
}
