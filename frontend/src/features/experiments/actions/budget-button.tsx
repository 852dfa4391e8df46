import { useState } from "react";
import { api, unwrap } from "@/api/client";
import { type Experiment, experimentPath } from "@/api/experiments";
import { type Budget, BudgetFields } from "@/components/design/budget-fields";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Notice } from "@/components/ui/notice";
import { dollars, plural } from "@/lib/format";
import { useChange } from "./use-change";

export function BudgetButton({ experiment }: { experiment: Experiment }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button
        type="button"
        aria-label="Change the budget"
        className="link ml-1 font-normal"
        onClick={() => setOpen(true)}
      >
        Change
      </button>
      {open && <BudgetDialog experiment={experiment} onClose={() => setOpen(false)} />}
    </>
  );
}

function BudgetDialog({ experiment, onClose }: { experiment: Experiment; onClose: () => void }) {
  const { id, status, usage, budget_usd, budget_calls } = experiment;
  const [budget, setBudget] = useState<Budget>({ budget_usd, budget_calls });
  const save = useChange(
    id,
    async (resume: boolean) => {
      const saved = await unwrap(
        api.PATCH("/api/v1/experiments/{id}", { ...experimentPath(id), body: budget }),
      );
      return resume ? unwrap(api.POST("/api/v1/experiments/{id}/resume", experimentPath(id))) : saved;
    },
    true,
  );
  const paused = status === "paused";
  return (
    <Dialog
      title="Budget"
      description={`For the whole experiment. So far: ${plural(usage.calls, "call")}, cost ${dollars(usage.cost_usd)}.`}
      onClose={onClose}
    >
      <form
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          save.mutate(event.nativeEvent.submitter?.dataset.resume !== undefined, { onSuccess: onClose });
        }}
      >
        <div className="grid grid-cols-2 gap-4">
          <BudgetFields value={budget} onChange={(changes) => setBudget({ ...budget, ...changes })} />
        </div>
        {save.error && <Notice tone="danger">{save.error.message}</Notice>}
        <div className="flex justify-end gap-2">
          <Button type="submit" variant={paused ? "secondary" : "primary"} disabled={save.isPending}>
            Save
          </Button>
          {paused && (
            <Button type="submit" variant="primary" data-resume disabled={save.isPending}>
              Save and resume
            </Button>
          )}
        </div>
      </form>
    </Dialog>
  );
}
