import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { api, unwrap } from "@/api/client";
import { providersQuery } from "@/api/providers";
import { type Budget, BudgetFields } from "@/components/design/budget-fields";
import { DraftNotice } from "@/components/design/draft-notice";
import { EstimateFacts } from "@/components/design/estimate-facts";
import { FaultNotice } from "@/components/design/fault-notice";
import { EffortFields, type Tuning } from "@/components/models/llm-input";
import { ModelInput } from "@/components/models/model-input";
import { Acting } from "@/components/ui/acting";
import { Button } from "@/components/ui/button";
import { Fact } from "@/components/ui/facts";
import { Field } from "@/components/ui/field";
import { Loading } from "@/components/ui/states";
import { useDraft } from "@/hooks/use-draft";
import { useLiveAnswer } from "@/hooks/use-live-answer";
import { number } from "@/lib/format";

export const ABOUT_THE_BATTERY =
  "The battery is one fixed design. A model that is told only to earn points meets five Random opponents, TFT, GRIM and itself, in three wordings, and then answers a probe and a comprehension check.";

type Choices = Budget & { name: string; tuning: Tuning };

/** Prices and starts a battery. */
export function BatteryForm({ onStarted }: { onStarted?: () => void }) {
  const queryClient = useQueryClient();
  const { draft, setDraft, ...drafting } = useDraft<Choices>("battery", {
    name: "",
    tuning: {},
    budget_calls: 8000,
  });
  const { name, tuning, ...budget } = draft;
  const fallback = useQuery(providersQuery).data?.default_llm;
  const model = name.trim() || fallback;
  const request = model ? { model: { ...tuning, model }, ...budget } : null;
  const { data, error, stale } = useLiveAnswer("estimate-battery", request, (body) =>
    unwrap(api.POST("/api/v1/batteries/estimate", { body })),
  );
  const start = useMutation({
    mutationFn: (body: NonNullable<typeof request>) => unwrap(api.POST("/api/v1/batteries", { body })),
    async onSuccess() {
      drafting.end();
      await queryClient.invalidateQueries({ queryKey: ["batteries"] });
      onStarted?.();
    },
    meta: { inline: true },
  });
  function choose(changes: Partial<Choices>) {
    start.reset();
    setDraft({ ...draft, ...changes });
  }
  return (
    <form
      aria-label="New battery"
      className="@container"
      onSubmit={(event) => {
        event.preventDefault();
        if (request) start.mutate(request);
      }}
    >
      <div className="grid @3xl:grid-cols-2 grid-cols-1 items-start gap-x-10 gap-y-5">
        <div className="grid grid-cols-2 gap-4">
          <div className="col-span-2 empty:hidden">
            <DraftNotice {...drafting} />
          </div>
          <Field label="Model" className="col-span-2">
            <ModelInput value={name} onChange={(name) => choose({ name })} />
          </Field>
          <EffortFields
            value={tuning}
            onChange={(changes) => choose({ tuning: { ...tuning, ...changes } })}
          />
          <BudgetFields value={budget} onChange={choose} />
        </div>
        <div className="flex flex-col gap-3">
          <div aria-live="polite" aria-busy={stale} className="flex flex-col gap-3">
            {error ? (
              <FaultNotice of={error} />
            ) : data ? (
              <EstimateFacts estimate={data}>
                <Fact label="Matches and questions">
                  {number(data.matches)} + {number(data.questions)}
                </Fact>
              </EstimateFacts>
            ) : (
              <Loading>Estimating…</Loading>
            )}
          </div>
          <FaultNotice of={start.error} />
          <Acting>
            <Button
              type="submit"
              variant="primary"
              size="lg"
              icon={Play}
              disabled={stale || !data || Boolean(error ?? data.problem)}
              busy={start.isPending}
            >
              Start the battery
            </Button>
          </Acting>
        </div>
      </div>
    </form>
  );
}
