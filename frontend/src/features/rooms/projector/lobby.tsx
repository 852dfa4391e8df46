import { Card } from "@/components/ui/card";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/lib/format";
import { spaced } from "@/lib/room-code";
import { addressOf, isLoopback, QrCode } from "./invitation";
import { Names } from "./names";
import { presentIn, type Room } from "./room";

/** The way in, as large as it goes, and who has taken it. */
export function Lobby({ room }: { room: Room }) {
  const present = presentIn(room);
  return (
    <>
      {isLoopback(room) && (
        <Notice tone="caution">
          Phones cannot reach this address, which works only on this computer. Start the server with{" "}
          <code className="whitespace-nowrap font-semibold">pd-arena serve --share</code>, and open the link
          that it prints.
        </Notice>
      )}
      <Card>
        <div className="grid grid-cols-1 items-start gap-x-8 gap-y-4 md:grid-cols-[minmax(0,1fr)_min(36vw,27rem)]">
          <div className="flex min-w-0 flex-col sm:px-3 sm:pt-2">
            <p className="text-muted text-xl sm:text-2xl">
              {room.locked
                ? "The room is locked, so nobody new can join at"
                : "Scan the QR code, or type this code at"}
            </p>
            <p className="wrap-anywhere font-semibold text-2xl tracking-tight sm:text-5xl sm:leading-tight">
              {addressOf(room)}
            </p>
            <p
              data-testid="code"
              className="whitespace-nowrap font-bold text-[min(14vw,8rem)] text-accent leading-tight md:text-[min(8.5vw,8rem)]"
            >
              {spaced(room.code)}
            </p>
            <h2 className="mt-1 mb-2 border-t pt-3 font-semibold text-2xl tabular-nums tracking-tight">
              {present.length > 0
                ? `${plural(present.length, "student has", "students have")} joined`
                : "Nobody has joined yet"}
            </h2>
            <Names label="Who has joined" students={present.toReversed()} letters={320} />
          </div>
          <QrCode room={room} className="w-full" />
        </div>
      </Card>
    </>
  );
}
