import { useQuery } from "@tanstack/react-query";
import { getRouteApi } from "@tanstack/react-router";
import { Lock } from "lucide-react";
import { Acting, ReadOnly } from "@/components/ui/acting";
import { Badge } from "@/components/ui/badge";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { LoadedPage } from "@/components/ui/states";
import { Tabs } from "@/components/ui/tabs";
import { asCode } from "@/lib/room-code";
import { RoomBadge } from "../room-badge";
import type { View } from "../routes";
import { Controls } from "./controls";
import { CooperationCard } from "./cooperation-card";
import { Lobby } from "./lobby";
import { isBusy, Movers } from "./movers";
import { Rail } from "./rail";
import { Reveal } from "./reveal";
import { latestStage, type Room, roomQuery } from "./room";
import { Standings } from "./standings";
import { Stopped } from "./stopped";

const route = getRouteApi("/rooms/$code");

export function RoomPage() {
  const code = asCode(route.useParams().code);
  return (
    <Acting otherwise={<ReadOnly />}>
      <PolledRoom key={code} code={code} />
    </Acting>
  );
}

function PolledRoom({ code }: { code: string }) {
  const query = useQuery(roomQuery(code));
  return (
    <LoadedPage title="Room" list="/rooms" query={query}>
      {(room) => <Projector room={room} lost={query.isError} />}
    </LoadedPage>
  );
}

function usualView(room: Room): View {
  if (room.status === "lobby") return "join";
  if (room.status === "closed") return "standings";
  return latestStage(room)?.reveal ? "reveal" : "play";
}

function Projector({ room, lost }: { room: Room; lost: boolean }) {
  const search = route.useSearch();
  const navigate = route.useNavigate();
  const show = (view?: View) => navigate({ search: { view }, replace: true, resetScroll: false });
  const closed = room.status === "closed";
  const tabs = [
    ...(closed ? [] : [{ value: "join", label: "Join" } as const]),
    { value: "play", label: "Play" },
    { value: "standings", label: "Standings" },
    { value: "reveal", label: "Who met whom" },
  ] as const;
  const view = tabs.find(({ value }) => value === search.view)?.value ?? usualView(room);
  return (
    <div data-projected className="-mt-2 -mb-12 flex flex-col gap-1">
      <PageHeader
        title={room.name}
        badges={
          <>
            <RoomBadge {...room} />
            {room.locked && !closed && (
              <Badge tone="caution">
                <Lock />
                Locked
              </Badge>
            )}
          </>
        }
        actions={<Controls room={room} onMovedOn={() => show(undefined)} />}
      />
      <Tabs label="Views" tabs={tabs} value={view} onChange={show}>
        {lost && (
          <Notice tone="caution">
            The server is not answering. Check that it is running; this page catches up by itself.
          </Notice>
        )}
        <Stopped key={room.stage} room={room} />
        {view === "join" ? (
          <Lobby room={room} />
        ) : (
          <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[minmax(0,1fr)_17rem]">
            {/* What was unveiled in one stage is veiled again in the next. */}
            <div key={room.stage} className="flex flex-col gap-4 [&_h2]:text-2xl">
              {view === "play" && isBusy(room) && <Movers room={room} />}
              {view === "play" && (
                <CooperationCard stages={room.stages} name={room.name} tall={!isBusy(room)} />
              )}
              {view === "standings" && <Standings room={room} />}
              {view === "reveal" && <Reveal room={room} />}
            </div>
            <Rail room={room} />
          </div>
        )}
      </Tabs>
    </div>
  );
}
