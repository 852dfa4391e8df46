import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { useEffect } from "react";
import { agentQuery, agentsQuery } from "@/api/agents";
import { api, unwrap } from "@/api/client";
import { Acting } from "@/components/ui/acting";
import { Button, buttonStyle } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Loaded, LoadedPage } from "@/components/ui/states";
import { percent, plural } from "@/lib/format";
import { FidelityCard } from "./fidelity-card";
import { InquiryFrame } from "./inquiry-frame";
import { byId, keyOf, type Probe, pollWhileAsking } from "./kinds";
import { ProbeTable } from "./probe-table";
import { ShareBar } from "./share-bar";

const route = getRouteApi("/probes/$id");

export function ProbePage() {
  const id = Number(route.useParams().id);
  const query = useQuery({
    queryKey: keyOf("probes", id),
    queryFn: () => unwrap(api.GET("/api/v1/probes/{id}", byId(id))),
    refetchInterval: pollWhileAsking,
  });
  return (
    <LoadedPage title={`Probe ${id}`} query={query}>
      {(probe) => (
        <InquiryFrame kind="probes" inquiry={probe}>
          {probe.status === "completed" && (
            <div className="grid grid-cols-1 gap-4 lg:grid-cols-2">
              <div className="grid gap-4">
                <NearestCard probe={probe} />
                <CopyCard probe={probe} />
              </div>
              <FidelityCard probe={probe} />
            </div>
          )}
          <ProbeTable probe={probe} />
        </InquiryFrame>
      )}
    </LoadedPage>
  );
}

function NearestCard({ probe: { nearest } }: { probe: Probe }) {
  return (
    <Card
      title="Nearest known strategy"
      description="Agreement is 100% less the mean gap between its chance of C and the model’s."
    >
      <ol className="flex flex-col gap-3">
        {nearest.map(({ name, agreement }) => (
          <li key={name} className="flex flex-col gap-1 first:font-semibold first:text-xl">
            <span className="flex justify-between gap-3">
              {name} <span className="tabular-nums">{percent(agreement)}</span>
            </span>
            <ShareBar share={agreement} />
          </li>
        ))}
      </ol>
    </Card>
  );
}

function CopyCard({ probe: { id, policy } }: { probe: Probe }) {
  const queryClient = useQueryClient();
  const restore = useMutation({
    mutationFn: () => unwrap(api.POST("/api/v1/probes/{id}/distil", byId(id))),
    onSuccess: (probe) => queryClient.setQueryData(keyOf("probes", id), probe),
  });
  return (
    <Card
      title="Distilled copy"
      description="The table below as an ordinary policy, which plays tournaments for nothing."
    >
      {policy ? (
        <Copy slug={policy} />
      ) : (
        <>
          <p className="text-muted">The copy has since been deleted or changed.</p>
          <Acting>
            <Button className="self-start" busy={restore.isPending} onClick={() => restore.mutate()}>
              Save it again
            </Button>
          </Acting>
        </>
      )}
    </Card>
  );
}

function Copy({ slug }: { slug: string }) {
  const queryClient = useQueryClient();
  useEffect(() => {
    queryClient.invalidateQueries({ ...agentsQuery, exact: true }); // the copy has just joined the roster
  }, [queryClient]);
  const page = { to: "/agents/$slug", params: { slug } } as const;
  return (
    <Loaded query={useQuery(agentQuery(slug))}>
      {({ name, rule }) => (
        <div className="flex flex-wrap items-center justify-between gap-3">
          <p className="wrap-anywhere">
            <Link {...page} className="link font-medium">
              {name}
            </Link>
            {rule && <span className="text-muted"> · {plural(rule.states.length, "state")}</span>}
          </p>
          <Link {...page} search={{ tab: "best-response" }} className={buttonStyle()}>
            Find its weak spot
          </Link>
        </div>
      )}
    </Loaded>
  );
}
