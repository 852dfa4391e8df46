import { Link } from "@tanstack/react-router";
import type { Agent } from "@/api/types";
import { AgentSelect } from "@/components/game/agent-select";
import { isDrawn, StateDiagram } from "@/components/game/state-diagram";
import { Field } from "@/components/ui/field";

type Props = { label: string; agents: Agent[]; agent: Agent; onChange: (slug: string) => void };

export function SeatPicker({ label, agents, agent, onChange }: Props) {
  const about = agent.rule_text ?? (agent.kind === "llm" ? `${agent.role}. ${agent.goal}` : "");
  return (
    <div className="flex flex-col gap-2">
      <Field label={label}>
        <AgentSelect agents={agents} value={agent.slug} onChange={onChange} className="font-medium" />
      </Field>
      <p className="wrap-anywhere line-clamp-2 text-[0.8125rem] text-muted sm:h-10">
        <Link
          to="/agents/$slug"
          params={{ slug: agent.slug }}
          className="link"
          aria-label={`${agent.kind === "llm" ? "Persona" : "Policy"} ${agent.name}`}
        >
          {agent.kind === "llm" ? "Persona" : "Policy"}
        </Link>
        {" · "}
        {about}
      </p>
      <div className="flex h-32 flex-col max-sm:hidden">
        {agent.rule && isDrawn(agent.rule) ? (
          <StateDiagram machine={agent.rule} bare />
        ) : (
          agent.kind === "llm" && (
            <p className="wrap-anywhere line-clamp-5 border-l-2 pl-3 text-[0.8125rem] text-muted">
              {agent.backstory}
            </p>
          )
        )}
      </div>
    </div>
  );
}
