import { useQuery } from "@tanstack/react-query";
import { agentsQuery } from "@/api/agents";
import { providersQuery } from "@/api/providers";
import { NoAgents } from "@/components/roster/no-agents";
import { Acting } from "@/components/ui/acting";
import { Card } from "@/components/ui/card";
import { PageHeader } from "@/components/ui/page-header";
import { Loaded } from "@/components/ui/states";
import { useCanAct } from "@/hooks/use-session";
import { MatchForm } from "./match-form";
import { LiveMatches, RecentMatches } from "./match-lists";
import { ProvidersCard } from "./providers-card";
import { RecordedCard } from "./recorded-card";

export function ArenaPage() {
  const agents = useQuery(agentsQuery);
  const canAct = useCanAct();
  const providers = useQuery(providersQuery);
  return (
    <>
      <PageHeader
        title="Arena"
        description={`Two agents choose, round after round and in secret, to cooperate or to defect. Pick ${canAct ? "them" : "a match"} and watch.`}
      />
      <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[minmax(0,1fr)_22.5rem]">
        <div className="flex flex-col gap-4">
          <Acting>
            <Card flush className="min-h-80">
              <Loaded query={agents}>
                {(roster) =>
                  roster.length === 0 ? (
                    <NoAgents />
                  ) : (
                    <Loaded query={providers}>
                      {(ready) => <MatchForm agents={roster} providers={ready} />}
                    </Loaded>
                  )
                }
              </Loaded>
            </Card>
          </Acting>
          <LiveMatches />
          <RecentMatches />
        </div>
        <div className="flex flex-col gap-4">
          <Acting>
            <RecordedCard />
          </Acting>
          <ProvidersCard />
        </div>
      </div>
    </>
  );
}
