import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Presentation } from "lucide-react";
import { api, unwrap } from "@/api/client";
import { buttonStyle } from "@/components/ui/button";

/** Leads from a room's experiment to the room. Only the owner may ask for it, since its address is its code. */
export function RoomLink({ experiment }: { experiment: number }) {
  const query = { experiment };
  const room = useQuery({
    queryKey: ["rooms", query],
    queryFn: () => unwrap(api.GET("/api/v1/rooms", { params: { query } })),
  }).data?.items[0];
  if (!room) return null;
  return (
    <Link to="/rooms/$code" params={{ code: room.code }} className={buttonStyle()}>
      <Presentation />
      Go to the room
    </Link>
  );
}
