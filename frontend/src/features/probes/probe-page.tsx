import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import clsx from "clsx";
import { useEffect } from "react";
import { agentQuery, agentsQuery } from "@/api/agents";
import { api, byId, unwrap } from "@/api/client";
import { Acting } from "@/components/ui/acting";
import { Button, buttonStyle } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Loaded, LoadedPage } from "@/components/ui/states";
import { percent, plural } from "@/lib/format";
import { FidelityCard } from "./fidelity-card";
import { type Row, situationOf } from "./pasts";
import { ProbeTable } from "./probe-table";
import { QuestionDialog } from "./question-dialog";
import { RuleMap } from "./rule-map";
import { RunFrame } from "./run-frame";
import { keyOf, nearestOf, type Probe, probeQuery } from "./runs";
import { intervalText, ShareBar } from "./share-bar";

const route = getRouteApi("/probes/$id");

export function ProbePage() {
  const id = Number(route.useParams().id);
  return (
    <LoadedPage title={`Probe ${id}`} list="/agents" query={useQuery(probeQuery(id))}>
      {(probe) => <ProbeView probe={probe} />}
    </LoadedPage>
  );
}

function ProbeView({ probe }: { probe: Probe }) {
  const { question } = route.useSearch();
  const navigate = route.useNavigate();
  const open = (row?: Row) =>
    navigate({ search: { question: row?.questions[0] }, replace: true, resetScroll: false });
  const opened = probe.table.find(({ questions }) => question && questions.includes(question));
  return (
    <RunFrame type="probes" run={probe}>
      {probe.status === "completed" && (
        <div className="grid grid-cols-1 gap-4 lg:grid-cols-2">
          <div className="grid gap-4">
            <NearestCard probe={probe} />
            <CopyCard probe={probe} />
          </div>
          <FidelityCard probe={probe} />
        </div>
      )}
      <RuleMap probe={probe} onOpen={open} />
      <ProbeTable probe={probe} onOpen={open} />
      {opened && (
        <QuestionDialog
          type="probes"
          run={probe}
          numbers={opened.questions}
          history={opened}
          title={situationOf(opened)}
          description={
            opened.n === 0
              ? "No reply has stated a move yet."
              : opened.from_logprobs
                ? `Its chance of cooperating is ${percent(opened.p_cooperate, 1)}, read from the model’s token probabilities.`
                : `Cooperates ${percent(opened.p_cooperate)} of the time: 95% interval ${intervalText(opened)}, n = ${opened.n}.`
          }
          onClose={() => open()}
        />
      )}
    </RunFrame>
  );
}

function NearestCard({ probe }: { probe: Probe }) {
  const best = nearestOf(probe);
  const caveats = [
    best.length > 1 && "The first ones fit the table equally well.",
    probe.grade === "unexplained" &&
      "This is about the table only, and the model’s real play differs from it.",
  ].filter(Boolean);
  return (
    <Card
      title="Nearest known strategy"
      description="Agreement is 100% less the mean gap between its chance of C and the model’s."
    >
      <ol className="flex flex-col gap-3">
        {probe.nearest.map(({ name, agreement }) => (
          <li
            key={name}
            className={clsx("flex flex-col gap-1", best.includes(name) && "font-semibold text-xl")}
          >
            <span className="flex justify-between gap-3">
              {name} <span className="tabular-nums">{percent(agreement)}</span>
            </span>
            <ShareBar share={agreement} />
          </li>
        ))}
      </ol>
      {caveats.length > 0 && <p className="text-caution text-xs">{caveats.join(" ")}</p>}
    </Card>
  );
}

function CopyCard({ probe: { id, policy, experiment } }: { probe: Probe }) {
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
          <p className="text-muted">
            {experiment
              ? "A battery does not add its copy to your agents."
              : "The copy has since been deleted or changed."}
          </p>
          <Acting>
            <Button className="self-start" busy={restore.isPending} onClick={() => restore.mutate()}>
              {experiment ? "Save it" : "Save it again"}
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
