import {
  Ban,
  Check,
  CircleAlert,
  Clock,
  Cog,
  FileUp,
  Film,
  GitFork,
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

/** For a match that was not played here from its start. */
export function OriginBadge({ origin, fork }: { origin: string | null; fork?: object | null }) {
  if (!origin) return null;
  const [label, Icon] = fork
    ? ["Fork", GitFork]
    : origin === "imported"
      ? ["Imported", FileUp]
      : ["Recorded", Film];
  return (
    <Badge title={origin}>
      <Icon />
      {label}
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
