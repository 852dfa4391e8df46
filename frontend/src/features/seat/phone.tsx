import { WifiOff } from "lucide-react";
import { useEffect, useState } from "react";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { Loading } from "@/components/ui/states";
import { Afterwards } from "./afterwards";
import { Playing } from "./playing";
import { useSeat } from "./use-seat";
import { Waiting } from "./waiting";

type Props = { code: string; seatKey: string; onGone: () => void };

/** A seated student's whole screen. */
export function Phone({ code, seatKey, onGone }: Props) {
  const sitting = useSeat(code, seatKey, onGone);
  const { seat, lost } = sitting;
  const [leaving, setLeaving] = useState(false);
  const title = seat?.room ?? "Room";
  useEffect(() => {
    document.title = `${title} · PD Arena`;
  }, [title]);

  if (!seat) return <Loading>{lost ? "No connection. Check your Wi-Fi." : "Finding your seat…"}</Loading>;
  return (
    <main className="mx-auto flex h-dvh max-h-208 min-h-132 max-w-md touch-manipulation flex-col gap-2.5 px-3 pt-2 pb-3 text-base">
      <div className="flex items-center gap-2 pl-1">
        <div className="min-w-0 flex-1">
          <h1 className="truncate font-semibold leading-5">{seat.nickname}</h1>
          {lost ? (
            <p role="alert" className="flex items-center gap-1 font-medium text-danger text-xs">
              <WifiOff className="size-3" />
              No connection. Check your Wi-Fi.
            </p>
          ) : (
            <p className="truncate text-muted text-xs">
              {seat.stage > 0 && `Stage ${seat.stage} of ${seat.stages} · `}
              {seat.room}
            </p>
          )}
        </div>
        {seat.status !== "closed" && (
          <Button variant="ghost" onClick={() => setLeaving(true)}>
            Leave
          </Button>
        )}
      </div>
      {seat.status === "playing" ? (
        <Playing {...sitting} seat={seat} />
      ) : seat.form ? (
        <Afterwards seat={seat} guess={sitting.guess} />
      ) : (
        <Waiting seat={seat} />
      )}
      {leaving && (
        <ConfirmDialog
          title="Leave the room?"
          description="You give up your seat and cannot take it back. The rounds that you played are kept."
          yes="Leave the room"
          no="Stay"
          onConfirm={() => sitting.leave().then(onGone)}
          onClose={() => setLeaving(false)}
        />
      )}
    </main>
  );
}
