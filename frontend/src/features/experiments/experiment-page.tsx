import { getRouteApi, Link } from "@tanstack/react-router";
import { canResume, type Experiment } from "@/api/experiments";
import { isActive } from "@/api/status";
import { PendingCalls } from "@/components/calls/pending-calls";
import { SettingWarnings } from "@/components/game-settings/setting-warnings";
import { ResumeNotice } from "@/components/runs/resume-notice";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { Loaded, LoadedPage } from "@/components/ui/states";
import { ExperimentActions } from "./actions/experiment-actions";
import { describeDesign, ExperimentBadges } from "./experiment-labels";
import { ProgressCard } from "./progress-card";
import { ResultTabs } from "./result-tabs";
import { useExperiment } from "./use-experiment";
import { useResults } from "./use-results";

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
  const results = useResults(experiment);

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
      {experiment.design?.description && (
        <section
          aria-label="Notes"
          className="wrap-anywhere max-w-3xl whitespace-pre-line border-l-2 pl-3 leading-relaxed"
        >
          {experiment.design.description}
        </section>
      )}
      {lost && (
        <Notice tone="caution">
          The server is not answering. Check that it is running; this page catches up by itself.
        </Notice>
      )}
      {canResume(experiment) && (
        <ResumeNotice elsewhere={experiment.resume_elsewhere} agents={experiment.own_agents} />
      )}
      <ProgressCard experiment={experiment} />
      <PendingCalls
        route="/api/v1/experiments/{id}/pending-calls"
        id={experiment.id}
        active={isActive(experiment.status)}
      />
      <SettingWarnings of={[...(results.data?.results.warnings ?? []), ...experiment.warnings]} />
      <Loaded query={results}>{(found) => <ResultTabs experiment={experiment} found={found} />}</Loaded>
    </>
  );
}
