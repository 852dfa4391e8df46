import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { agentsQuery } from "@/api/agents";
import { api, unwrap } from "@/api/client";
import { providersQuery } from "@/api/providers";
import { Acting, ReadOnly } from "@/components/ui/acting";
import { Card } from "@/components/ui/card";
import { PageHeader } from "@/components/ui/page-header";
import { Pager } from "@/components/ui/pager";
import { Loaded } from "@/components/ui/states";
import { Table, Td, Th } from "@/components/ui/table";
import { ago } from "@/lib/format";
import { spaced } from "@/lib/room-code";
import { RoomForm } from "./new/room-form";
import { RoomBadge } from "./room-badge";

const PAGE_SIZE = 5;
const route = getRouteApi("/rooms");

export function RoomsPage() {
  return (
    <>
      <PageHeader
        title="Rooms"
        description="A class plays from their phones, against each other and against machines. They need only a code and a nickname."
      />
      <Acting otherwise={<ReadOnly />}>
        <Rooms />
      </Acting>
    </>
  );
}

function Rooms() {
  const { page = 1 } = route.useSearch();
  const navigate = route.useNavigate();
  const query = { limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE };
  const rooms = useQuery({
    queryKey: ["rooms", query],
    queryFn: () => unwrap(api.GET("/api/v1/rooms", { params: { query } })),
    placeholderData: keepPreviousData,
    refetchInterval: 15_000,
  });
  const agents = useQuery(agentsQuery);
  const providers = useQuery(providersQuery);
  return (
    <Loaded query={rooms}>
      {({ items, total }) => (
        <>
          {total > 0 && (
            <Card flush>
              <Table label="Rooms">
                <thead>
                  <tr>
                    <Th className="w-full">Room</Th>
                    <Th>Code</Th>
                    <Th>Status</Th>
                    <Th numeric className="max-sm:hidden">
                      Opened
                    </Th>
                  </tr>
                </thead>
                <tbody>
                  {items.map((room) => (
                    <tr key={room.code} className="relative hover:bg-sunken/60">
                      <Td className="max-w-0">
                        <Link
                          to="/rooms/$code"
                          params={{ code: room.code }}
                          className="block truncate font-medium leading-6 after:absolute after:inset-0"
                        >
                          {room.name}
                        </Link>
                      </Td>
                      <Td className="whitespace-nowrap tabular-nums">{spaced(room.code)}</Td>
                      <Td>
                        <RoomBadge {...room} />
                      </Td>
                      <Td numeric className="text-muted text-xs max-sm:hidden">
                        <time dateTime={room.created_at}>{ago(room.created_at)}</time>
                      </Td>
                    </tr>
                  ))}
                </tbody>
              </Table>
              <Pager
                page={page}
                size={PAGE_SIZE}
                total={total}
                onChange={(page) => navigate({ search: { page } })}
              />
            </Card>
          )}
          <Loaded query={agents}>
            {(roster) => (
              <Loaded query={providers}>{(ready) => <RoomForm roster={roster} providers={ready} />}</Loaded>
            )}
          </Loaded>
        </>
      )}
    </Loaded>
  );
}
