import type { ComponentProps } from "react";
import { distinctName } from "@/api/agents";
import { groupAgents } from "@/api/kinds";
import type { Agent } from "@/api/types";
import { Select } from "@/components/ui/select";

type Props = ComponentProps<typeof Select> & { agents: Agent[] };

/** Its value is a slug. Children are options to put before the agents. */
export function AgentSelect({ agents, children, ...rest }: Props) {
  return (
    <Select {...rest}>
      {children}
      {groupAgents(agents).map((group) => (
        <optgroup key={group.title} label={group.title}>
          {group.agents.map((agent) => (
            <option key={agent.slug} value={agent.slug}>
              {distinctName(agent, agents)}
            </option>
          ))}
        </optgroup>
      ))}
    </Select>
  );
}
