import { DoorOpen } from "lucide-react";
import type { ReactNode } from "react";
import { api, type Schemas, unwrap } from "@/api/client";
import { describeModels } from "@/components/design/estimate-facts";
import { FaultNotice } from "@/components/design/fault-notice";
import { SettingWarnings } from "@/components/game-settings/setting-warnings";
import { MODEL_ADVICE } from "@/components/models/played-by";
import { SimulatedBadge } from "@/components/runs/status-badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Fact } from "@/components/ui/facts";
import { Field, NumberInput } from "@/components/ui/field";
import { Loading } from "@/components/ui/states";
import { useKeptState } from "@/hooks/use-kept-state";
import { useLiveAnswer } from "@/hooks/use-live-answer";
import { dollars, number } from "@/lib/format";

const USUAL_CLASS = 30;
const WORDING = { advice: MODEL_ADVICE, labels: { students: "Students expected", query: "" } };

type Props = {
  request: Schemas["RoomRequest"];
  opening: boolean;
  error: Error | null;
  /** Fields to put first. */
  children: ReactNode;
};

/** Names the model and the price, and then opens the room. */
export function OpenCard({ request, opening, error, children }: Props) {
  const [size, setSize] = useKeptState<number | undefined>("class-size", undefined);
  const estimate = useLiveAnswer(
    "estimate-room",
    { request, students: size ?? USUAL_CLASS },
    ({ request: body, students }) =>
      unwrap(api.POST("/api/v1/rooms/estimate", { params: { query: { students } }, body })),
  );
  const { data, stale } = estimate;
  return (
    <Card title="Open" actions={request.simulate && <SimulatedBadge />} className="lg:sticky lg:top-4">
      <div className="grid grid-cols-2 gap-x-4 gap-y-3">
        {children}
        <Field label="Students expected" hint="Only for the price. A room holds 1,000" className="col-span-2">
          <NumberInput
            min={1}
            max={1000}
            step={1}
            placeholder={String(USUAL_CLASS)}
            value={size}
            onChange={setSize}
          />
        </Field>
      </div>
      <section
        aria-label="Estimate"
        aria-live="polite"
        aria-busy={stale}
        className="flex flex-col gap-3 border-t pt-4"
      >
        {estimate.error ? (
          <FaultNotice of={estimate.error} {...WORDING} />
        ) : data ? (
          <Price estimate={data} />
        ) : (
          <Loading>Estimating…</Loading>
        )}
      </section>
      <FaultNotice of={error} {...WORDING} />
      <Button
        type="submit"
        variant="primary"
        size="lg"
        icon={DoorOpen}
        disabled={stale || !data || Boolean(estimate.error ?? data.problem)}
        busy={opening}
      >
        Open the room
      </Button>
    </Card>
  );
}

function Price({ estimate }: { estimate: Schemas["Estimate"] }) {
  const { calls, cost_usd, max_cost_usd, models, fault, warnings } = estimate;
  return (
    <>
      <dl className="grid grid-cols-2 gap-x-4 tabular-nums [&_dd]:font-semibold [&_dd]:text-xl">
        <Fact label={calls > 0 && models.length === 0 ? "Remote calls" : "Model calls"}>{number(calls)}</Fact>
        <Fact label="Cost">{calls === 0 ? "Free" : dollars(cost_usd)}</Fact>
      </dl>
      {calls > 0 && models.length > 0 && (
        <p className="wrap-anywhere in-aria-busy:invisible">
          Played by <span className="font-medium">{describeModels(estimate)}</span>.{" "}
          <span className="text-muted">
            Nothing is spent until you start a stage.
            {Boolean(max_cost_usd) && ` If every reply ran to its cap: ${dollars(max_cost_usd)}.`}
          </span>
        </p>
      )}
      <FaultNotice of={fault} {...WORDING} />
      <SettingWarnings of={warnings} />
    </>
  );
}
