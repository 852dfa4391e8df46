import {
  Ban,
  Check,
  CircleAlert,
  Clock,
  Cog,
  FileUp,
  Film,
  Hand,
  type LucideIcon,
  Pause,
  Radio,
} from "lucide-react";
import { Badge, type Tone } from "@/components/ui/badge";
import { words } from "@/lib/format";

const LOOKS: Record<string, [Tone, LucideIcon]> = {
  queued: ["neutral", Clock],
  running: ["accent", Radio],
  waiting: ["accent", Hand],
  paused: ["caution", Pause],
  failed: ["danger", CircleAlert],
  completed: ["neutral", Check],
  cancelled: ["neutral", Ban],
};

export function StatusBadge({ status }: { status: string }) {
  const [tone, Icon] = LOOKS[status] ?? ["neutral", Clock];
  return (
    <Badge tone={tone}>
      <Icon />
      {words(status)}
    </Badge>
  );
}

/** For a match that was not played on this server. */
export function OriginBadge({ origin }: { origin: string }) {
  return (
    <Badge title={origin}>
      {origin === "imported" ? <FileUp /> : <Film />}
      {origin === "imported" ? "Imported" : "Recorded"}
    </Badge>
  );
}

/** Goes wherever a persona was played by its rule and not by a model. */
export function SimulatedBadge() {
  return (
    <Badge tone="caution" title="Played by the persona’s rule, not by a model">
      <Cog />
      Simulated
    </Badge>
  );
}
