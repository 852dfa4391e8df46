import type { ComponentProps } from "react";
import { AgentSelect } from "@/components/roster/agent-select";
import { words } from "@/lib/format";

/** Also shows an agent that comes with PD Arena, and enters the roster only when it first plays. */
export function MachineSelect(props: ComponentProps<typeof AgentSelect> & { value: string }) {
  const { agents, value } = props;
  return (
    <AgentSelect {...props}>
      {!agents.some(({ slug }) => slug === value) && <option value={value}>{words(value)}</option>}
    </AgentSelect>
  );
}
