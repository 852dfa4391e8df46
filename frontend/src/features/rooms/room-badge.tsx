import type { Schemas } from "@/api/client";
import { Badge } from "@/components/ui/badge";

export function RoomBadge({ status, stage }: Schemas["RoomSummary"]) {
  const labels = {
    lobby: "Lobby",
    playing: `Playing stage ${stage}`,
    between: `After stage ${stage}`,
    closed: "Closed",
  };
  return <Badge tone={status === "closed" ? "neutral" : "accent"}>{labels[status]}</Badge>;
}
