import { Link } from "@tanstack/react-router";
import { ownModel } from "@/api/agents";
import type { Agent } from "@/api/types";
import { Badge } from "@/components/ui/badge";
import { percent, plural } from "@/lib/format";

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
      <p className="wrap-anywhere line-clamp-3 text-[0.8125rem] text-muted">
        {agent.rule_text ?? (agent.kind === "llm" && agent.goal)}
      </p>
      <div className="mt-auto flex items-center justify-between gap-2 pt-2 text-muted text-xs">
        <code className="truncate">{agent.slug}</code>
        {agent.kind === "llm" ? (
          <Badge className="max-w-[65%]">
            <span className="truncate">{model ?? (agent.analog ? `Like ${agent.analog}` : "Custom")}</span>
          </Badge>
        ) : (
          <Badge>
            {agent.alpha === null
              ? plural(agent.rule?.states.length ?? 0, "state")
              : `${percent(agent.alpha)} C`}
          </Badge>
        )}
      </div>
    </li>
  );
}
