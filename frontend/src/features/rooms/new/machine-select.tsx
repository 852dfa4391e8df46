import type { ComponentProps } from "react";
import { AgentSelect } from "@/components/roster/agent-select";

/** Also shows an agent that comes with PD Arena, and enters the roster only when it first plays. */
export function MachineSelect(props: ComponentProps<typeof AgentSelect> & { value: string }) {
  const { agents, value } = props;
  return (
    <AgentSelect {...props}>
      {!agents.some(({ slug }) => slug === value) && (
        <option value={value}>{value.charAt(0).toUpperCase() + value.slice(1)}</option>
      )}
    </AgentSelect>
  );
}
