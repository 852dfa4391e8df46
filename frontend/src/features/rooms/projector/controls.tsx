import { useMutation } from "@tanstack/react-query";
import { DoorClosed, Eye, Lock, LockOpen, Play, Settings, Users } from "lucide-react";
import { useState } from "react";
import { api } from "@/api/client";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { byCode, isBlind, latestStage, presentIn, type Room, useShowRoom } from "./room";
import { SettingsDialog } from "./settings-dialog";
import { StudentsDialog } from "./students-dialog";

const CUTS_SHORT = "Matches are still being played. They end now, with the rounds that they have.";

/** A number is the stage to start. It is fixed on asking, in case another window starts it meanwhile. */
type Asking = number | "reveal" | "close" | "students" | "settings";

/** Every button keeps its place, and is disabled when it does not apply. */
export function Controls({ room, onMovedOn }: { room: Room; onMovedOn: () => void }) {
  const { code, stage, stages, status, locked } = room;
  const show = useShowRoom(code);
  const [asking, ask] = useState<Asking>();
  const onClose = () => ask(undefined);
  const start = (stage: number) =>
    show(api.POST("/api/v1/rooms/{code}/next", { params: { path: { code }, query: { stage } } })).then(
      onMovedOn,
    );
  const end = (how: "reveal" | "close") =>
    show(api.POST(`/api/v1/rooms/{code}/${how}`, byCode(code))).then(onMovedOn);
  const next = useMutation({ mutationFn: start });
  const lock = useMutation({
    mutationFn: () => show(api.PATCH("/api/v1/rooms/{code}", { ...byCode(code), body: { locked: !locked } })),
  });

  const closed = status === "closed";
  const losses = [
    status === "playing" && CUTS_SHORT,
    isBlind(latestStage(room)) && "Nobody can guess “person or machine?” after this.",
  ].filter(Boolean);
  const told = (consequence: string) => [...losses, consequence].join(" ");
  return (
    <>
      <Button
        variant="primary"
        icon={Play}
        className="tabular-nums"
        disabled={closed || stage === stages.length || presentIn(room).length === 0}
        busy={next.isPending}
        onClick={() => (losses.length > 0 ? ask(stage + 1) : next.mutate(stage + 1))}
      >
        Start stage {Math.min(stage + 1, stages.length)}
      </Button>
      <Button icon={Eye} disabled={room.revealed === stage} onClick={() => ask("reveal")}>
        Reveal
      </Button>
      <Button
        icon={locked ? LockOpen : Lock}
        className="w-18 sm:w-24"
        disabled={closed}
        busy={lock.isPending}
        onClick={() => lock.mutate()}
      >
        {locked ? "Unlock" : "Lock"}
      </Button>
      <Button icon={Users} onClick={() => ask("students")}>
        Students
      </Button>
      <Button icon={Settings} onClick={() => ask("settings")}>
        Settings
      </Button>
      <Button icon={DoorClosed} disabled={closed} onClick={() => ask("close")}>
        Close the room
      </Button>
      {typeof asking === "number" && (
        <ConfirmDialog
          title={`Start stage ${asking}?`}
          description={told("Everyone gets a new match.")}
          yes="Start it now"
          no="Wait"
          variant="primary"
          onConfirm={() => start(asking)}
          onClose={onClose}
        />
      )}
      {asking === "reveal" && (
        <ConfirmDialog
          title="Reveal who met a machine?"
          description={told("This screen and every phone will show it, for all the stages so far.")}
          yes="Reveal now"
          no="Wait"
          variant="primary"
          onConfirm={() => end("reveal")}
          onClose={onClose}
        />
      )}
      {asking === "close" && (
        <ConfirmDialog
          title="Close the room?"
          description={told(
            "All partners are revealed, and the results are kept. A closed room cannot be opened again.",
          )}
          yes="Close it for good"
          no="Keep it open"
          onConfirm={() => end("close")}
          onClose={onClose}
        />
      )}
      {asking === "students" && <StudentsDialog room={room} onClose={onClose} />}
      {asking === "settings" && <SettingsDialog room={room} onClose={onClose} />}
    </>
  );
}
