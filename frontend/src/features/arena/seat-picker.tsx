import { Link } from "@tanstack/react-router";
import { HUMAN, hasPersona, NEEDS_TEMPLATE, needsTemplate } from "@/api/agents";
import { kindLabel, workingsOf } from "@/api/kinds";
import type { Agent, Persona } from "@/api/types";
import { MoveChip } from "@/components/moves/move-chip";
import { AgentSelect } from "@/components/roster/agent-select";
import { isDrawn, StateDiagram } from "@/components/state-machine/state-diagram";
import { Field } from "@/components/ui/field";

type Props = {
  label: string;
  agents: Agent[];
  slug: string;
  otherIsHuman: boolean;
  onChange: (slug: string) => void;
};

export function SeatPicker({ label, agents, slug, otherIsHuman, onChange }: Props) {
  const agent = agents.find((each) => each.slug === slug);
  return (
    <div className="flex flex-col gap-2">
      <Field label={label}>
        <AgentSelect agents={agents} value={slug} onChange={onChange} className="font-medium">
          <option value={HUMAN} disabled={otherIsHuman}>
            You
          </option>
        </AgentSelect>
      </Field>
      {agent ? <About agent={agent} /> : <AboutYou />}
    </div>
  );
}

function AboutYou() {
  return (
    <>
      <p className="text-[0.8125rem] text-muted sm:h-10">
        Choose each move by key or touch. At the end, see which strategy you resemble.
      </p>
      <div className="flex h-32 items-center justify-center gap-4 text-muted max-sm:hidden">
        <MoveChip move="C" className="text-2xl" />
        or
        <MoveChip move="D" className="text-2xl" />
      </div>
    </>
  );
}

const describePersona = (persona: Persona) =>
  needsTemplate(persona) ? NEEDS_TEMPLATE : [persona.role, persona.goal].filter(Boolean).join(". ");

function About({ agent }: { agent: Agent }) {
  const about = agent.rule_text ?? (hasPersona(agent) ? describePersona(agent) : "");
  const story = hasPersona(agent) ? agent.backstory : workingsOf(agent);
  return (
    <>
      <p className="wrap-anywhere line-clamp-2 text-[0.8125rem] text-muted sm:h-10">
        <Link
          to="/agents/$slug"
          params={{ slug: agent.slug }}
          className="link"
          aria-label={`${kindLabel(agent)} ${agent.name}`}
        >
          {kindLabel(agent)}
        </Link>
        {about && ` · ${about}`}
      </p>
      <div className="flex h-32 flex-col max-sm:hidden">
        {agent.rule && isDrawn(agent.rule) ? (
          <StateDiagram machine={agent.rule} bare />
        ) : (
          story && (
            <p className="wrap-anywhere line-clamp-5 border-l-2 pl-3 text-[0.8125rem] text-muted">{story}</p>
          )
        )}
      </div>
    </>
  );
}
