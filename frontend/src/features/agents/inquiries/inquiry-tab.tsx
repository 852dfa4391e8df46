import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { ScanSearch } from "lucide-react";
import { useState } from "react";
import { api, unwrap } from "@/api/client";
import { isActive } from "@/api/status";
import type { Persona } from "@/api/types";
import { describeTreatments } from "@/components/game/game-settings";
import { StatusBadge } from "@/components/game/status-badge";
import { Acting } from "@/components/ui/acting";
import { Card } from "@/components/ui/card";
import { Pager } from "@/components/ui/pager";
import { Empty, Loaded } from "@/components/ui/states";
import { Table, Td, Th } from "@/components/ui/table";
import { ago, dollars, percent, words } from "@/lib/format";
import { GradeBadge } from "./grade-badge";
import { InquiryForm } from "./inquiry-form";
import { checkQuery, KINDS, type Kind, nearestOf, probeQuery } from "./kinds";

const PAGE_SIZE = 10;

export function InquiryTab({ kind, agent }: { kind: Kind; agent: Persona }) {
  const { noun } = KINDS[kind];
  const [page, setPage] = useState(1);
  const query = { agent: agent.slug, limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE };
  const list = useQuery({
    queryKey: [kind, "list", query],
    queryFn: () => unwrap(api.GET(`/api/v1/${kind}`, { params: { query } })),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => Boolean(state.data?.items.some(({ status }) => isActive(status))) && 2000,
  });
  return (
    <>
      <Acting>
        <InquiryForm kind={kind} agent={agent} />
      </Acting>
      <Card flush title={`Its ${kind}`}>
        <Loaded query={list}>
          {({ items, total }) =>
            total === 0 ? (
              <Empty title={`No ${noun} yet`} icon={ScanSearch}>
                Each {noun} of {agent.name} will be listed here.
              </Empty>
            ) : (
              <>
                <Table label={`Its ${kind}`}>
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
                          <Link to={`/${kind}/$id`} params={{ id: String(id) }} className="link">
                            {words(noun)} {id}
                          </Link>
                        </Th>
                        <Td>
                          {status !== "completed" ? (
                            <StatusBadge status={status} />
                          ) : kind === "probes" ? (
                            <ProbeResult id={id} />
                          ) : (
                            <CheckResult id={id} />
                          )}
                        </Td>
                        <Td>{player.model?.model}</Td>
                        <Td className="max-w-80 truncate text-muted">
                          {[...(depth ? [`depth ${depth}`] : []), ...describeTreatments(game)].join(" · ") ||
                            "standard"}
                        </Td>
                        <Td numeric>{dollars(usage.cost_usd)}</Td>
                        <Td numeric className="text-muted">
                          {ago(created_at)}
                        </Td>
                      </tr>
                    ))}
                  </tbody>
                </Table>
                <Pager page={page} size={PAGE_SIZE} total={total} onChange={setPage} />
              </>
            )
          }
        </Loaded>
      </Card>
    </>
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
