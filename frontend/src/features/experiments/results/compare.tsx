import { useQuery } from "@tanstack/react-query";
import { Scale } from "lucide-react";
import { api, unwrap } from "@/api/client";
import { analysisOf, type Experiment } from "@/api/experiments";
import { Card } from "@/components/ui/card";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Select } from "@/components/ui/select";
import { Empty, Loading } from "@/components/ui/states";
import type { Slice } from "../slice";
import { useChoices } from "../use-choices";
import { AllPairs, MOST_SIDES } from "./all-pairs";
import { useMetrics } from "./cells";
import { Differences } from "./differences";

type Option = { key: string; label: string };

function Picker({
  label,
  options,
  value,
  onChange,
}: {
  label: string;
  options: Option[];
  value: string | undefined;
  onChange: (key: string) => void;
}) {
  return (
    <Field label={label} className="w-40 grow sm:max-w-56">
      <Select value={value ?? ""} onChange={onChange}>
        {options.map(({ key, label }) => (
          <option key={key} value={key}>
            {label}
          </option>
        ))}
      </Select>
    </Field>
  );
}

export function Compare({ experiment, slice }: { experiment: Experiment; slice: Slice }) {
  const [choices, choose] = useChoices();
  const { players, standings } = slice.results;
  const metrics = useMetrics().catalogue.filter(({ name }) =>
    standings.some((each) => each.metrics[name]?.n),
  );
  const agents = players
    .filter((player) => !player.opponent_only)
    .map(({ slug }) => ({ key: slug, label: slice.nameOf(slug) }));
  const ways = [
    { key: "", label: "Two agents", arms: agents },
    ...slice.factors.map(({ name, levels }) => ({
      key: name,
      label: name === "llm" ? "Two models" : `Levels of ${name.replaceAll("_", " ")}`,
      arms: levels,
    })),
  ].filter(({ arms }) => arms.length > 1);

  const way = ways.find(({ key }) => key === (choices.by ?? "")) ?? ways[0];
  const a = way?.arms.find(({ key }) => key === choices.a) ?? way?.arms[0];
  const others = way?.arms.filter((arm) => arm !== a) ?? [];
  const b = others.find(({ key }) => key === choices.b) ?? others[0];
  const metric = metrics.find(({ name }) => name === choices.metric)?.name ?? "cooperation";
  const factor = way?.key || undefined;
  const agent = factor && agents.find(({ key }) => key === choices.agent)?.key;
  const query = { a: a?.key ?? "", b: b?.key ?? "", metric, factor, agent };
  const comparison = useQuery({
    ...analysisOf(experiment, "compare", query, 10_000),
    enabled: way !== undefined,
    queryFn: ({ signal }) =>
      unwrap(
        api.GET("/api/v1/experiments/{id}/compare", {
          signal,
          params: { path: { id: experiment.id }, query },
        }),
      ),
  });

  if (!way) {
    return (
      <Card>
        <Empty title="There is nothing to compare" icon={Scale}>
          A comparison needs two agents, or a factor with two levels. Extend the experiment to add one.
        </Empty>
      </Card>
    );
  }
  const labelOf = (key: string) =>
    ways.flatMap(({ arms }) => arms).find((arm) => arm.key === key)?.label ?? key;
  return (
    <>
      <div className="flex flex-wrap gap-3">
        <Picker
          label="Compare"
          options={ways}
          value={way.key}
          onChange={(by) => choose({ by: by || undefined, a: undefined, b: undefined })}
        />
        <Picker label="First" options={way.arms} value={a?.key} onChange={(a) => choose({ a })} />
        <Picker label="Second" options={others} value={b?.key} onChange={(b) => choose({ b })} />
        <Picker
          label="Metric"
          options={metrics.map(({ name, label }) => ({ key: name, label }))}
          value={metric}
          onChange={(metric) => choose({ metric })}
        />
        {factor && agents.length > 1 && (
          <Picker
            label="Results of"
            options={[{ key: "", label: "Every agent" }, ...agents]}
            value={agent}
            onChange={(agent) => choose({ agent: agent || undefined })}
          />
        )}
      </div>
      {comparison.error ? (
        <Notice tone="danger">{comparison.error.message}</Notice>
      ) : comparison.data ? (
        <Differences
          slice={slice}
          comparison={comparison.data}
          first={labelOf(comparison.data.a)}
          second={labelOf(comparison.data.b)}
        />
      ) : (
        <Loading />
      )}
      {way.arms.length > 2 && way.arms.length <= MOST_SIDES && (
        <AllPairs experiment={experiment} question={{ metric, factor, agent }} nameOf={labelOf} />
      )}
    </>
  );
}
