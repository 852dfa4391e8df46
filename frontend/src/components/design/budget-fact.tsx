import { useMutation } from "@tanstack/react-query";
import { type ComponentProps, useState } from "react";
import type { Schemas } from "@/api/client";
import type { Usage } from "@/api/types";
import { ReasonText } from "@/components/runs/reason-text";
import { Acting } from "@/components/ui/acting";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Fact } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { dollars, plural } from "@/lib/format";
import { type Budget, BudgetFields } from "./budget-fields";
import { FaultNotice } from "./fault-notice";

type Props = {
  /** An experiment, a probe or a check. */
  run: Required<Budget> & { status: string; usage: Usage; error: Schemas["Reason"] | null };
  onSave: (budget: Budget, resume: boolean) => Promise<unknown>;
};

/** The limits of a run, and a way to change them, to go inside Facts. */
export function BudgetFact(props: Props) {
  const { budget_usd, budget_calls } = props.run;
  const limits = [
    budget_usd !== null && dollars(budget_usd),
    budget_calls !== null && plural(budget_calls, "call"),
  ];
  return (
    <Fact label="Budget">
      {limits.filter(Boolean).join(", ") || "None"}{" "}
      <Acting>
        <BudgetButton {...props} aria-label="Change the budget" className="link ml-1 font-normal">
          Change
        </BudgetButton>
      </Acting>
    </Fact>
  );
}

/** Why a run stopped. If it was the budget, resuming alone would not help, so the way to raise it is here. */
export function RunStopNotice(props: Props) {
  const { status, error } = props.run;
  if (!error) return null;
  return (
    <Notice tone={status === "failed" ? "danger" : "caution"}>
      {(error.code === "budget" && error.cause) || <ReasonText reason={error} />}{" "}
      {error.code === "budget" && (
        <Acting>
          <BudgetButton {...props} className="font-medium underline underline-offset-2">
            Raise it now
          </BudgetButton>
        </Acting>
      )}
    </Notice>
  );
}

function BudgetButton({ run, onSave, ...button }: Props & ComponentProps<"button">) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" onClick={() => setOpen(true)} {...button} />
      {open && <BudgetDialog run={run} onSave={onSave} onClose={() => setOpen(false)} />}
    </>
  );
}

function BudgetDialog({ run, onSave, onClose }: Props & { onClose: () => void }) {
  const { status, usage, budget_usd, budget_calls } = run;
  const [budget, setBudget] = useState<Budget>({ budget_usd, budget_calls });
  const save = useMutation({
    mutationFn: (resume: boolean) => onSave(budget, resume),
    meta: { inline: true },
  });
  const paused = status === "paused";
  return (
    <Dialog
      title="Budget"
      description={`For the whole run. So far: ${plural(usage.calls, "call")}, cost ${dollars(usage.cost_usd)}.`}
      onClose={onClose}
    >
      <form
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          save.mutate(paused, { onSuccess: onClose });
        }}
      >
        <div className="grid grid-cols-2 gap-4">
          <BudgetFields value={budget} onChange={(changes) => setBudget({ ...budget, ...changes })} />
        </div>
        <FaultNotice of={save.error} />
        <div className="flex justify-end gap-2">
          {paused && (
            <Button
              disabled={save.isPending}
              onClick={({ currentTarget }) =>
                currentTarget.form?.reportValidity() && save.mutate(false, { onSuccess: onClose })
              }
            >
              Save
            </Button>
          )}
          <Button type="submit" variant="primary" disabled={save.isPending}>
            {paused ? "Save and resume" : "Save"}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
