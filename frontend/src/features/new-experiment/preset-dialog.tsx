import { Play } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import type { Design } from "@/api/types";
import { type Budget, BudgetFields } from "@/components/design/budget-fields";
import { EstimateFacts } from "@/components/design/estimate-facts";
import { FaultNotice } from "@/components/design/fault-notice";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Fact } from "@/components/ui/facts";
import { useEstimate } from "@/hooks/use-estimate";
import { number } from "@/lib/format";
import { proposedBudget } from "./proposed-budget";
import { useRun } from "./use-run";

type Props = { title: string; design: Design; estimate: Schemas["Estimate"]; onClose: () => void };

/** Asks before a preset calls a model. */
export function PresetDialog({ title, design, estimate, onClose }: Props) {
  const [budget, setBudget] = useState<Budget>(() => proposedBudget(estimate));
  const { data = estimate, error, stale } = useEstimate({ ...design, ...budget });
  const run = useRun();
  return (
    <Dialog title={`Run ${title}`} description="Nothing is spent until you run it." onClose={onClose}>
      <form
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          run.mutate({ ...design, ...budget });
        }}
      >
        <EstimateFacts estimate={data}>
          <Fact label="Matches">{number(data.matches)}</Fact>
        </EstimateFacts>
        <div className="grid grid-cols-2 gap-x-4 gap-y-2 border-t pt-4">
          <BudgetFields value={budget} onChange={(changes) => setBudget({ ...budget, ...changes })} />
          <p className="col-span-2 text-muted text-xs">
            The proposed budget leaves room above the estimate. The run pauses rather than pass it, and you
            can raise it then.
          </p>
        </div>
        <FaultNotice of={run.error ?? error} />
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>Not now</Button>
          <Button
            type="submit"
            variant="primary"
            icon={Play}
            disabled={stale || Boolean(error ?? data.problem)}
            busy={run.isPending}
          >
            Run the experiment
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
