import { Link } from "@tanstack/react-router";
import clsx from "clsx";
import { buttonStyle } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { spaced } from "@/lib/room-code";
import { addressOf, QrCode } from "./invitation";
import { type Room, stageName } from "./room";

/** Beside every view: the way in for latecomers, and where the class is in its schedule. */
export function Rail({ room }: { room: Room }) {
  const closed = room.status === "closed";
  return (
    <div className="flex flex-col gap-4">
      {closed ? (
        <Card title="The room is closed" description="Its experiment has the full analysis and the exports.">
          <Link
            to="/experiments/$id"
            params={{ id: String(room.experiment) }}
            className={buttonStyle("primary")}
          >
            Open the experiment
          </Link>
        </Card>
      ) : (
        !room.locked && (
          <Card>
            <div className="flex flex-col items-center text-center">
              <QrCode room={room} className="w-48" />
              <p className="mt-1 whitespace-nowrap font-bold text-[2.5rem] text-accent leading-tight">
                {spaced(room.code)}
              </p>
              <p className="wrap-anywhere font-medium text-lg">{addressOf(room)}</p>
            </div>
          </Card>
        )
      )}
      <ol aria-label="Stages" className="flex flex-col gap-0.5 rounded-xl border bg-surface p-2 text-lg">
        {room.stages.map((stage) => {
          const current = stage.number === room.stage && !closed;
          return (
            <li
              key={stage.number}
              aria-current={current ? "step" : undefined}
              className={clsx(
                "flex gap-2.5 rounded-lg px-2.5 py-1",
                current ? "bg-accent-soft font-semibold text-accent" : "text-muted",
              )}
            >
              <span className="tabular-nums">{stage.number}</span>
              <span className="truncate">{stageName(stage)}</span>
            </li>
          );
        })}
      </ol>
    </div>
  );
}
