import { useQuery } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { api, unwrap } from "@/api/client";
import { analysisOf, type Experiment, experimentPath } from "@/api/experiments";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { Loaded, LoadedPage } from "@/components/ui/states";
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
  return (
    <LoadedPage title={`Experiment ${id}`} list="/experiments" query={experiment}>
      {(found) => <ExperimentView experiment={found} lost={lost} />}
    </LoadedPage>
  );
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
      <ProgressCard experiment={experiment} />
      <Warnings of={[...(results.data?.warnings ?? []), ...experiment.warnings]} />
      <Loaded query={results}>{(data) => <ResultTabs experiment={experiment} results={data} />}</Loaded>
    </>
  );
}
