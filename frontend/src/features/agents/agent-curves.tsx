import { useQuery } from "@tanstack/react-query";
import { Link, linkOptions } from "@tanstack/react-router";
import { ChartSpline } from "lucide-react";
import { useMemo } from "react";
import { api, unwrap } from "@/api/client";
import type { Agent } from "@/api/types";
import { CurveCard, type LinkedCurve } from "@/components/results/curve-card";
import { describeFactors } from "@/components/results/levels";
import { Card } from "@/components/ui/card";
import { Empty, Loaded } from "@/components/ui/states";

const MOST_LINES = 8;

/** The agent's curves from its latest experiments. */
export function AgentCurves({ agent }: { agent: Agent }) {
  const { slug, name } = agent;
  const query = useQuery({
    queryKey: ["agents", slug, "curves", agent],
    queryFn: async () =>
      (await unwrap(api.GET("/api/v1/agents/{slug}/curves", { params: { path: { slug } } }))).items,
  });
  const curves = useMemo(() => query.data?.slice(0, MOST_LINES) ?? [], [query.data]);
  const lines = useMemo(
    () =>
      curves.map(({ experiment, simulated, factors, points }): LinkedCurve => {
        const target = linkOptions({ to: "/matches", search: { experiment, agent: slug } });
        return {
          name: [`${name}${simulated ? " (simulated)" : ""}`, describeFactors(factors), `#${experiment}`]
            .filter(Boolean)
            .join(", "),
          points: points.map((point) => ({ ...point, target })),
          dots: [],
        };
      }),
    [curves, slug, name],
  );
  if (lines.length === 0) {
    return (
      <Card title="Cooperation curve">
        <Loaded query={query}>
          {() => (
            <Empty title="It has no curve yet" icon={ChartSpline}>
              <Link to="/new-experiment" className="link">
                Run an experiment
              </Link>{" "}
              in which it meets several Random(α) opponents.
            </Empty>
          )}
        </Loaded>
      </Card>
    );
  }
  const experiments = new Map(curves.map(({ experiment, experiment_name }) => [experiment, experiment_name]));
  return (
    <CurveCard lines={lines} filename={`${slug}-curve`}>
      <p className="flex flex-wrap gap-x-3 text-muted">
        Full results:
        {[...experiments].map(([id, title]) => (
          <Link
            key={id}
            to="/experiments/$id"
            params={{ id: String(id) }}
            search={{ agent: slug }}
            className="link wrap-anywhere"
          >
            #{id} {title}
          </Link>
        ))}
      </p>
    </CurveCard>
  );
}
