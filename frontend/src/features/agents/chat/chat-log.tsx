import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, byId, unwrap } from "@/api/client";
import type { QuestionRun } from "@/api/types";
import { CallView } from "@/components/calls/call-view";
import { StatusBadge } from "@/components/runs/status-badge";
import { Card } from "@/components/ui/card";
import { Dialog } from "@/components/ui/dialog";
import { Loaded } from "@/components/ui/states";
import { ago, dollars, number } from "@/lib/format";

/** An agent's latest exchanges. Each opens the calls that it took. */
export function ChatLog({ items, total }: { items: QuestionRun[]; total: number }) {
  const [openId, setOpenId] = useState<number>();
  const opened = items.find(({ id }) => id === openId);
  return (
    <Card
      flush
      title="Call log"
      description={total > items.length && `The latest ${items.length} of ${number(total)} exchanges.`}
    >
      <ul>
        {items.map(({ id, status, version, player, usage, created_at }) => (
          <li key={id} className="flex flex-col gap-0.5 border-t px-4 py-2">
            <div className="flex items-center justify-between gap-3">
              <button type="button" className="link" onClick={() => setOpenId(id)}>
                Exchange {id}
              </button>
              {status !== "completed" && <StatusBadge status={status} />}
              <span className="ml-auto tabular-nums">{dollars(usage.cost_usd)}</span>
            </div>
            <p className="wrap-anywhere text-muted text-xs">
              {player.model?.model} · {ago(created_at)}
              {version === "earlier" && " · earlier version"}
            </p>
          </li>
        ))}
      </ul>
      {opened && <Calls exchange={opened} onClose={() => setOpenId(undefined)} />}
    </Card>
  );
}

function Calls({ exchange: { id, usage }, onClose }: { exchange: QuestionRun; onClose: () => void }) {
  const calls = useQuery({
    queryKey: ["chats", id, "calls", usage],
    queryFn: () => unwrap(api.GET("/api/v1/chats/{id}/calls", byId(id))),
  });
  return (
    <Dialog title={`Exchange ${id}`} description="What was sent, and what came back." onClose={onClose}>
      <Loaded query={calls}>
        {({ items }) =>
          items.length === 0 ? (
            <p className="text-muted">No call was sent.</p>
          ) : (
            items.map((call) => <CallView key={call.id} call={call} folded={items.length > 1} />)
          )
        }
      </Loaded>
    </Dialog>
  );
}
