import { Link } from "@tanstack/react-router";
import { hasPersona, NEEDS_TEMPLATE, needsTemplate, originOf, ownModel } from "@/api/agents";
import { kindLabel, workingsOf } from "@/api/kinds";
import type { Agent, Machine } from "@/api/types";
import { MoveChip } from "@/components/moves/move-chip";
import { Badge } from "@/components/ui/badge";
import { percent, plural } from "@/lib/format";

const MOST_CHIPS = 4;

/** What each state plays. */
function States({ states }: Machine) {
  if (states.length > MOST_CHIPS) return <Badge>{plural(states.length, "state")}</Badge>;
  return (
    <span className="flex items-center gap-1">
      {[...states.entries()].map(([position, { cooperate }]) =>
        cooperate % 1 ? (
          <Badge key={position}>{percent(cooperate)} C</Badge>
        ) : (
          <MoveChip key={position} move={cooperate ? "C" : "D"} className="text-[0.6875rem]" />
        ),
      )}
    </span>
  );
}

export function AgentCard({ agent }: { agent: Agent }) {
  const model = ownModel(agent);
  return (
    <li className="relative flex min-w-0 flex-col gap-1.5 rounded-xl border bg-surface p-4 outline-accent hover:border-line-strong has-focus-visible:outline-2">
      <h3 className="truncate font-semibold text-[0.9375rem] tracking-tight">
        <Link
          to="/agents/$slug"
          params={{ slug: agent.slug }}
          className="outline-none after:absolute after:inset-0"
        >
          {agent.name}
        </Link>
      </h3>
      <p className="wrap-anywhere line-clamp-4 text-[0.8125rem] text-muted">
        {agent.rule_text ??
          (hasPersona(agent) ? (agent.goal ?? (needsTemplate(agent) && NEEDS_TEMPLATE)) : workingsOf(agent))}
      </p>
      <div className="mt-auto flex items-center justify-between gap-2 pt-2 text-muted text-xs">
        <span className="truncate">{agent.slug}</span>
        {hasPersona(agent) ? (
          <Badge className="max-w-[65%]">
            <span className="truncate">{model ?? (agent.analog ? `≈ ${agent.analog}` : "Custom")}</span>
          </Badge>
        ) : originOf(agent) ? (
          <Badge tone="accent">Distilled</Badge>
        ) : agent.rule ? (
          <States states={agent.rule.states} />
        ) : (
          <Badge>{kindLabel(agent)}</Badge>
        )}
      </div>
    </li>
  );
}
