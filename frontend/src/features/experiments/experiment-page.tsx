import { useQuery } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { api, isPassing, unwrap } from "@/api/client";
import { analysisOf, type Experiment, experimentPath } from "@/api/experiments";
import { Card } from "@/components/ui/card";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { ErrorState, Loaded, Loading } from "@/components/ui/states";
import { Warnings } from "@/components/ui/warnings";
import { ExperimentActions } from "./actions/experiment-actions";
import { describeDesign, ExperimentBadges } from "./experiment-labels";
import { ProgressCard } from "./progress-card";
import { ResultTabs } from "./result-tabs";
import { useExperiment } from "./use-experiment";

const route = getRouteApi("/experiments/$id");

export function ExperimentPage() {
  const { id } = route.useParams();
  const { experiment, lost } = useExperiment(Number(id));
  if (experiment.error && (!experiment.data || !isPassing(experiment.error))) {
    return (
      <>
        <PageHeader title={`Experiment ${id}`} />
        <Card>
          <ErrorState error={experiment.error} onRetry={() => experiment.refetch()} />
        </Card>
      </>
    );
  }
  return experiment.data ? <ExperimentView experiment={experiment.data} lost={lost} /> : <Loading />;
}

function ExperimentView({ experiment, lost }: { experiment: Experiment; lost: boolean }) {
  const results = useQuery({
    ...analysisOf(experiment, "results", null, 1500),
    queryFn: () => unwrap(api.GET("/api/v1/experiments/{id}/results", experimentPath(experiment.id))),
  });

  return (
    <>
      <PageHeader
        title={experiment.name}
        parent={
          <>
            <Link to="/experiments">Experiments</Link> / #{experiment.id}
          </>
        }
        badges={<ExperimentBadges experiment={experiment} />}
        description={describeDesign(experiment)}
        actions={<ExperimentActions experiment={experiment} />}
      />
      {lost && (
        <Notice tone="caution">
          The server is not answering. Check that it is running; this page catches up by itself.
        </Notice>
      )}
      {experiment.error && (
        <Notice tone={experiment.status === "failed" ? "danger" : "caution"}>
          {experiment.error.message}
        </Notice>
      )}
      <ProgressCard experiment={experiment} />
      <Warnings of={[...(results.data?.warnings ?? []), ...experiment.warnings]} />
      <Loaded query={results}>{(data) => <ResultTabs experiment={experiment} results={data} />}</Loaded>
    </>
  );
}
