import { Card } from "@/components/ui/card";
import { number, plural } from "@/lib/format";
import { Names } from "./names";
import { isBlind, latestStage, presentIn, type Room } from "./room";
import { Veil } from "./veil";

/** Whom the class is waiting for. It keeps its height, so that the chart below stands still. */
export function Movers({ room }: { room: Room }) {
  const stage = latestStage(room);
  if (!stage || room.status === "closed") return null;
  const present = presentIn(room);
  const thinking = present.filter(({ state }) => state === "thinking");
  const playing = present.filter(({ state }) => state !== "waiting");
  const guessed = `${plural(stage.guesses, "student has", "students have")} guessed`;
  const count = `${number(thinking.length)} of ${number(playing.length)} yet to move`;
  const blind = isBlind(stage);

  if (room.status !== "playing") {
    return (
      <Card title={`Stage ${stage.number} is over`} className="min-h-36">
        <p className="text-muted text-xl">
          {blind
            ? `Person or machine? Answer on your phone. ${guessed}.`
            : "Your score, rank and nearest strategy are on your phone."}
        </p>
      </Card>
    );
  }
  return (
    <Card
      title={blind ? `Person or machine? ${guessed}` : count}
      className="min-h-36 tabular-nums [&>:last-child]:py-2.5"
    >
      <Veil veiled={blind} what="Who has yet to move">
        <Names label="Yet to move" students={thinking} letters={150} />
      </Veil>
    </Card>
  );
}
