import { queryOptions, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Pencil, Play } from "lucide-react";
import { api, type Schemas, unwrap } from "@/api/client";
import { describeCost } from "@/components/design/estimate-facts";
import { SimulatedBadge } from "@/components/game/status-badge";
import { Button, buttonStyle } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import { Term } from "@/components/ui/tooltip";
import { useEstimate } from "@/hooks/use-estimate";
import { plural } from "@/lib/format";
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
  const problem = run.error?.message ?? estimate.error?.message ?? estimate.data?.problem;
  return (
    <li className="flex min-w-0 flex-col gap-1.5 rounded-xl border bg-surface p-4">
      <h3 className="font-semibold text-[0.9375rem] tracking-tight">{title}</h3>
      <p className="text-[0.8125rem] text-muted">{description}</p>
      {problem && <Notice tone="danger">{problem}</Notice>}
      <p className="mt-auto min-h-7 pt-2 text-[0.8125rem] tabular-nums">
        {estimate.data &&
          `${plural(estimate.data.matches, "match", "matches")} · ${describeCost(estimate.data)}`}
      </p>
      <div className="flex items-center gap-1 pt-1">
        <Button
          aria-label={`Run ${title}`}
          variant={first ? "primary" : "secondary"}
          icon={Play}
          // Nothing is spent before its price has been shown.
          disabled={!isSimulated(preset) && !estimate.data}
          busy={run.isPending}
          onClick={() => run.mutate(design)}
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
    </li>
  );
}
