import { queryOptions, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Pencil, Play } from "lucide-react";
import { useState } from "react";
import { api, type Schemas, unwrap } from "@/api/client";
import { describeModels } from "@/components/design/estimate-facts";
import { FaultNotice } from "@/components/design/fault-notice";
import { SimulatedBadge } from "@/components/runs/status-badge";
import { Button, buttonStyle } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import { Term } from "@/components/ui/tooltip";
import { useEstimate } from "@/hooks/use-estimate";
import { dollars, plural } from "@/lib/format";
import { PresetDialog } from "./preset-dialog";
import { useRun } from "./use-run";

type Preset = Schemas["Preset"];

export const presetsQuery = queryOptions({
  queryKey: ["presets"],
  queryFn: async () => (await unwrap(api.GET("/api/v1/presets"))).items,
});

const isSimulated = (preset: Preset) => preset.runnable === "simulated_design";

export function Presets() {
  return (
    <Loaded query={useQuery(presetsQuery)}>
      {(presets) => (
        <>
          {presets.every(isSimulated) && (
            <Notice>
              No model is set up for these, so they run simulated: the personas follow their rules, which is
              free and says nothing about any model.{" "}
              <Link to="/" className="link">
                Add a provider
              </Link>{" "}
              to study one.
            </Notice>
          )}
          <ul className="grid grid-cols-[repeat(auto-fill,minmax(17rem,1fr))] gap-3">
            {presets.map((preset, index) => (
              <PresetCard key={preset.slug} preset={preset} first={index === 0} />
            ))}
          </ul>
        </>
      )}
    </Loaded>
  );
}

function PresetCard({ preset, first }: { preset: Preset; first: boolean }) {
  const { slug, title, description } = preset;
  const design = preset[preset.runnable];
  const estimate = useEstimate(design);
  const run = useRun();
  const [asking, setAsking] = useState(false);
  const paid = estimate.data && estimate.data.calls > 0 ? estimate.data : undefined;
  return (
    <li className="flex min-w-0 flex-col gap-1.5 rounded-xl border bg-surface p-4">
      <h3 className="font-semibold text-[0.9375rem] tracking-tight">{title}</h3>
      <p className="text-[0.8125rem] text-muted">{description}</p>
      <FaultNotice of={run.error ?? estimate.error ?? estimate.data?.fault} />
      <div className="mt-auto min-h-7 pt-2 text-[0.8125rem]">
        {estimate.data && (
          <p>
            {plural(estimate.data.matches, "match", "matches")} ·{" "}
            {paid ? plural(paid.calls, "model call") : "free"}
          </p>
        )}
        {paid && (
          <p className="wrap-anywhere font-medium">
            {paid.cost_usd === null ? "Price unknown" : `About ${dollars(paid.cost_usd)}`} on{" "}
            {describeModels(paid)}
          </p>
        )}
      </div>
      <div className="flex items-center gap-1 pt-1">
        <Button
          aria-label={`Run ${title}`}
          variant={first ? "primary" : "secondary"}
          icon={Play}
          // Nothing is spent before its price has been shown.
          disabled={!isSimulated(preset) && !estimate.data}
          busy={run.isPending}
          onClick={() => (paid ? setAsking(true) : run.mutate(design))}
        >
          Run
        </Button>
        <Link
          aria-label={`Edit ${title}`}
          to="/new-experiment"
          search={{ preset: slug }}
          className={`${buttonStyle("ghost")} mr-auto`}
        >
          <Pencil />
          Edit
        </Link>
        {isSimulated(preset) && (
          <Term explanation={`${preset.simulated_note} ${preset.problem}`}>
            <span className="pointer-events-none flex">
              <SimulatedBadge />
            </span>
          </Term>
        )}
      </div>
      {asking && paid && (
        <PresetDialog title={title} design={design} estimate={paid} onClose={() => setAsking(false)} />
      )}
    </li>
  );
}
