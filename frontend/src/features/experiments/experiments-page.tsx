import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { FileUp, FlaskConical, Plus } from "lucide-react";
import { api, unwrap } from "@/api/client";
import type { Experiment } from "@/api/experiments";
import { isActive } from "@/api/status";
import { Acting } from "@/components/ui/acting";
import { buttonStyle } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { PageHeader } from "@/components/ui/page-header";
import { Pager } from "@/components/ui/pager";
import { Progress } from "@/components/ui/progress";
import { Empty, Loaded } from "@/components/ui/states";
import { Table, Td, Th } from "@/components/ui/table";
import { ago, dollars, number } from "@/lib/format";
import { describeDesign, ExperimentBadges } from "./experiment-labels";

const PAGE_SIZE = 20;
const route = getRouteApi("/experiments");

export function ExperimentsPage() {
  const { page = 1 } = route.useSearch();
  const navigate = route.useNavigate();
  const query = { limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE };
  const experiments = useQuery({
    queryKey: ["experiments", query],
    queryFn: () => unwrap(api.GET("/api/v1/experiments", { params: { query } })),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) =>
      state.data?.items.some(({ status }) => isActive(status)) ? 2000 : 15_000,
  });
  return (
    <>
      <PageHeader
        title="Experiments"
        description="Many seeded matches, crossed with factors and analysed together."
        actions={
          <Acting>
            <Link to="/import" className={buttonStyle()}>
              <FileUp />
              Import games
            </Link>
            <Link to="/new-experiment" className={buttonStyle("primary")}>
              <Plus />
              New experiment
            </Link>
          </Acting>
        }
      />
      <Card flush>
        <Loaded query={experiments}>
          {({ items, total }) =>
            total === 0 ? (
              <Empty title="No experiments yet" icon={FlaskConical}>
                <Acting otherwise="They appear here as they start.">
                  Choose New experiment and start from a preset, such as the cooperation curve. It needs no
                  key.
                </Acting>
              </Empty>
            ) : (
              <>
                <Table label="Experiments">
                  <thead>
                    <tr>
                      <Th className="w-full">Experiment</Th>
                      <Th className="max-sm:hidden">Matches</Th>
                      <Th numeric className="max-md:hidden">
                        Cost
                      </Th>
                      <Th>Status</Th>
                      <Th numeric className="max-md:hidden">
                        Started
                      </Th>
                    </tr>
                  </thead>
                  <tbody>
                    {items.map((experiment) => (
                      <Row key={experiment.id} experiment={experiment} />
                    ))}
                  </tbody>
                </Table>
                <Pager
                  page={page}
                  size={PAGE_SIZE}
                  total={total}
                  onChange={(page) => navigate({ search: { page } })}
                />
              </>
            )
          }
        </Loaded>
      </Card>
    </>
  );
}

function Row({ experiment }: { experiment: Experiment }) {
  const { id, name, progress, usage, created_at } = experiment;
  return (
    <tr className="relative hover:bg-sunken/60">
      <Td className="max-w-0">
        <Link
          to="/experiments/$id"
          params={{ id: String(id) }}
          className="block truncate font-medium leading-6 after:absolute after:inset-0"
        >
          {name}
        </Link>
        <p className="truncate text-muted text-xs leading-5">
          #{id} · {describeDesign(experiment)}
        </p>
      </Td>
      <Td className="min-w-52 max-sm:hidden">
        <p className="mb-1.5 whitespace-nowrap text-muted text-xs tabular-nums">
          {number(progress.completed)} of {number(progress.total)}
          {progress.failed > 0 && <span className="text-danger">, {number(progress.failed)} failed</span>}
        </p>
        <Progress
          label={`Progress of ${name}`}
          done={progress.completed}
          failed={progress.failed}
          total={progress.total}
        />
      </Td>
      <Td numeric className="max-md:hidden">
        {experiment.imported && !experiment.design ? "–" : dollars(usage.cost_usd)}
      </Td>
      <Td>
        <div className="flex flex-col items-start gap-1">
          <ExperimentBadges experiment={experiment} />
        </div>
      </Td>
      <Td numeric className="text-muted text-xs max-md:hidden">
        <time dateTime={created_at}>{ago(created_at)}</time>
      </Td>
    </tr>
  );
}
