import { Download, Play, RotateCcw } from "lucide-react";
import type { ReactNode } from "react";
import type { Design } from "@/api/types";
import { BudgetFields } from "@/components/design/budget-fields";
import { EstimateFacts, UpTo } from "@/components/design/estimate-facts";
import { FaultNotice } from "@/components/design/fault-notice";
import { describeReplicates, OptionalPrecision } from "@/components/design/precision-fields";
import { levelNames } from "@/components/game-settings/factors";
import { SimulatedBadge } from "@/components/runs/status-badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Fact } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { Loading } from "@/components/ui/states";
import { toast } from "@/components/ui/toast";
import { useEstimate } from "@/hooks/use-estimate";
import { download, fileStem } from "@/lib/download";
import { dollars, number, plural } from "@/lib/format";
import { toYaml } from "@/lib/yaml";
import { countPairings, type DesignDraftProps } from "./design-draft";
import { faultOfFactors } from "./factor-drafts";
import { proposedBudget } from "./proposed-budget";
import type { useRun } from "./use-run";

const LABELS = { description: "Notes" };

function save(design: Design) {
  const filename = `${fileStem(design.name ?? "") || "experiment"}.yaml`;
  download(filename, new Blob([toYaml(design)], { type: "application/yaml" }));
  toast(`Run it with: pd-arena run ${filename}`);
}

type Props = DesignDraftProps & {
  design: Design;
  run: ReturnType<typeof useRun>;
  onReset: () => void;
  /** Fields to put first. */
  children: ReactNode;
};

export function RunCard({ draft, change, design, run, onReset, children }: Props) {
  const pairings = countPairings(draft);
  const unsendable = faultOfFactors(draft.factors);
  const { data, error, stale } = useEstimate(pairings > 0 && !unsendable ? design : null);
  const conditions = Object.values(design.factors ?? {}).reduce(
    (count, levels) => count * levelNames(levels).length,
    1,
  );
  const product = [
    plural(pairings, "pairing"),
    ...(conditions > 1 ? [plural(conditions, "condition")] : []),
    describeReplicates(design.replicates ?? 10, design.precision),
  ];
  const proposed =
    data &&
    data.calls > 0 &&
    draft.budget_usd == null &&
    draft.budget_calls == null &&
    proposedBudget(data.most ?? data);
  return (
    <Card
      title="Run"
      actions={design.simulate && <SimulatedBadge />}
      className="lg:sticky lg:top-4 lg:max-h-[calc(100dvh-2rem)] lg:overflow-y-auto"
    >
      <div className="grid grid-cols-2 gap-x-4 gap-y-3">
        {children}
        <OptionalPrecision
          value={draft.precision}
          first={draft.replicates ?? 10}
          onChange={(precision) => change({ precision })}
        />
        <BudgetFields value={draft} onChange={change} />
        {proposed && (
          <button
            type="button"
            className="link col-span-2 justify-self-start text-xs"
            disabled={stale}
            onClick={() => change(proposed)}
          >
            Limit it to{" "}
            {proposed.budget_calls ? plural(proposed.budget_calls, "call") : dollars(proposed.budget_usd)}
          </button>
        )}
      </div>
      <section
        aria-label="Estimate"
        aria-live="polite"
        aria-busy={stale}
        className="flex flex-col gap-3 border-t pt-4"
      >
        {pairings === 0 ? (
          <p className="text-muted">Choose the players, and the matches, calls, cost and time appear here.</p>
        ) : unsendable ? (
          <Notice tone="danger">{unsendable}</Notice>
        ) : error ? (
          <FaultNotice of={error} labels={LABELS} />
        ) : data ? (
          <>
            <p className="text-muted">{product.join(" × ")}</p>
            <EstimateFacts estimate={data}>
              <Fact label="Matches">
                <UpTo least={number(data.matches)} most={number((data.most ?? data).matches)} />
              </Fact>
            </EstimateFacts>
          </>
        ) : (
          <Loading>Estimating…</Loading>
        )}
      </section>
      <FaultNotice of={run.error} labels={LABELS} />
      <Button
        type="submit"
        variant="primary"
        size="lg"
        className="lg:bottom-2 lg:enabled:sticky"
        icon={Play}
        disabled={stale || !data || Boolean(data.problem)}
        busy={run.isPending}
      >
        Run the experiment
      </Button>
      <div className="-mx-2 -my-1.5 flex justify-between">
        <Button variant="ghost" size="sm" icon={Download} disabled={!data} onClick={() => save(design)}>
          Download the design
        </Button>
        <Button variant="ghost" size="sm" icon={RotateCcw} onClick={onReset}>
          Discard changes
        </Button>
      </div>
    </Card>
  );
}
