import { Badge, type Tone } from "@/components/ui/badge";
import type { Probe } from "./runs";

const GRADES: Record<Probe["grade"], { label: string; tone: Tone }> = {
  untested: { label: "Untested", tone: "neutral" },
  weak: { label: "Weakly tested", tone: "neutral" },
  explained: { label: "Explained", tone: "accent" },
  close: { label: "Close, not exact", tone: "caution" },
  unexplained: { label: "Not explained", tone: "caution" },
};

/** How well a probe's copy predicts real matches. */
export function GradeBadge({ probe, className }: { probe: Probe; className?: string }) {
  const { label, tone } = GRADES[probe.grade];
  return (
    <Badge className={className} tone={tone}>
      {label}
    </Badge>
  );
}
