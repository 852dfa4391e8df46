import { Card } from "@/components/ui/card";
import { number, plural } from "@/lib/format";
import { Names } from "./names";
import { isBlind, latestStage, presentIn, type Room } from "./room";
import { Veil } from "./veil";

/** Whether the class has something to do: to move, or to guess. */
export const isBusy = (room: Room) => room.status === "playing" || isBlind(latestStage(room));

/** Whom the class is waiting for. It keeps its height, so that the chart below stands still. */
export function Movers({ room }: { room: Room }) {
  const stage = latestStage(room);
  const present = presentIn(room);
  const thinking = present.filter(({ state }) => state === "thinking");
  const playing = present.filter(({ state }) => state !== "waiting");
  const blind = isBlind(stage);
  const guessed = stage?.guesses ? ` ${plural(stage.guesses, "student has", "students have")} guessed.` : "";
  return (
    <Card
      title={
        blind
          ? `Is your partner a person or a machine?${guessed}`
          : `${number(thinking.length)} of ${number(playing.length)} yet to move`
      }
      className="min-h-36 tabular-nums [&>:last-child]:py-2.5"
    >
      {room.status === "playing" ? (
        <Veil veiled={blind} what="Who has yet to move">
          <Names label="Yet to move" students={thinking} letters={150} />
        </Veil>
      ) : (
        <p className="text-muted text-xl">All matches are over. Give your guess on your phone.</p>
      )}
    </Card>
  );
}
