import { Link } from "@tanstack/react-router";
import { Users } from "lucide-react";
import { Acting } from "@/components/ui/acting";
import { buttonStyle } from "@/components/ui/button";
import { Empty } from "@/components/ui/states";

export function NoAgents() {
  const create = (
    <Acting>
      <Link to="/new-agent" className={buttonStyle("primary")}>
        Create an agent
      </Link>
    </Acting>
  );
  return (
    <Empty title="There are no agents" icon={Users} action={create}>
      The command <code>pd-arena seed-agents</code> brings the default ones back.
    </Empty>
  );
}
