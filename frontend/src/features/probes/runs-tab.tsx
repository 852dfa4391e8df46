import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { ScanSearch } from "lucide-react";
import { useState } from "react";
import { api, unwrap } from "@/api/client";
import { isActive } from "@/api/status";
import type { Persona, QuestionRun } from "@/api/types";
import { describeWording } from "@/components/game-settings/describe";
import { StatusBadge } from "@/components/runs/status-badge";
import { Acting } from "@/components/ui/acting";
import { Card } from "@/components/ui/card";
import { Pager } from "@/components/ui/pager";
import { Empty, Loaded } from "@/components/ui/states";
import { Table, Td, Th } from "@/components/ui/table";
import { ago, dollars, percent, words } from "@/lib/format";
import { GradeBadge } from "./grade-badge";
import { RunForm } from "./run-form";
import { checkQuery, nearestOf, probeQuery, RUN_TYPES, type RunType } from "./runs";

const PAGE_SIZE = 10;

/** Lists a persona's probes or its checks, under the form for a new one. */
export function RunsTab({ type, agent }: { type: RunType; agent: Persona }) {
  const { noun } = RUN_TYPES[type];
  const [page, setPage] = useState(1);
  const query = { agent: agent.slug, limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE };
  const list = useQuery({
    queryKey: [type, "list", query, agent],
    queryFn: () => unwrap(api.GET(`/api/v1/${type}`, { params: { query } })),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => Boolean(state.data?.items.some(({ status }) => isActive(status))) && 2000,
  });
  return (
    <>
      <Acting>
        <RunForm type={type} agent={agent} />
      </Acting>
      <Loaded query={list}>
        {({ items, total }) => {
          const present = items.filter(({ version }) => version === "present");
          const earlier = items.filter(({ version }) => version !== "present");
          return (
            <>
              {(page === 1 || present.length > 0) && (
                <Card flush title={`Its ${type}`}>
                  {present.length > 0 ? (
                    <RunsTable type={type} label={`Its ${type}`} items={present} />
                  ) : (
                    <Empty title={`No ${noun} ${total > 0 ? "of this version " : ""}yet`} icon={ScanSearch}>
                      Each {noun} of {agent.name} will be listed here.
                    </Empty>
                  )}
                </Card>
              )}
              {earlier.length > 0 && (
                <Card
                  flush
                  title="Earlier versions"
                  description={`${words(type)} from before ${agent.name} was edited. They say nothing of how it plays today.`}
                >
                  <RunsTable type={type} label="Earlier versions" items={earlier} />
                </Card>
              )}
              <div className="*:border-0">
                <Pager page={page} size={PAGE_SIZE} total={total} onChange={setPage} />
              </div>
            </>
          );
        }}
      </Loaded>
    </>
  );
}

function RunsTable({ type, label, items }: { type: RunType; label: string; items: QuestionRun[] }) {
  const { noun } = RUN_TYPES[type];
  return (
    <Table label={label}>
      <thead>
        <tr>
          <Th>{words(noun)}</Th>
          <Th>Result</Th>
          <Th>Model</Th>
          <Th>Settings</Th>
          <Th numeric>Cost</Th>
          <Th numeric>Started</Th>
        </tr>
      </thead>
      <tbody className="whitespace-nowrap">
        {items.map(({ id, status, player, depth, game, usage, created_at }) => (
          <tr key={id}>
            <Th scope="row">
              <Link to={`/${type}/$id`} params={{ id: String(id) }} className="link">
                {words(noun)} {id}
              </Link>
            </Th>
            <Td>
              {status !== "completed" ? (
                <StatusBadge status={status} />
              ) : type === "probes" ? (
                <ProbeResult id={id} />
              ) : (
                <CheckResult id={id} />
              )}
            </Td>
            <Td>{player.model?.model}</Td>
            <Td className="max-w-80 truncate text-muted">
              {[...(depth ? [`depth ${depth}`] : []), ...describeWording(game)].join(" · ") || "standard"}
            </Td>
            <Td numeric>{dollars(usage.cost_usd)}</Td>
            <Td numeric className="text-muted">
              {ago(created_at)}
            </Td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

function ProbeResult({ id }: { id: number }) {
  const probe = useQuery(probeQuery(id)).data;
  if (!probe) return <StatusBadge status="completed" />;
  return (
    <span className="flex items-center gap-2">
      Nearest {nearestOf(probe).join(" or ")} <GradeBadge probe={probe} />
    </span>
  );
}

function CheckResult({ id }: { id: number }) {
  const check = useQuery(checkQuery(id)).data;
  return check ? `${percent(check.accuracy)} right` : <StatusBadge status="completed" />;
}
