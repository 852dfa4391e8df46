import { DoorClosed, Hourglass } from "lucide-react";
import { Empty } from "@/components/ui/states";
import { PayoffTable } from "./payoff-table";
import type { Seat } from "./seat";

function wordsFor({ status, stage, stages }: Seat): [title: string, text: string] {
  if (status === "lobby")
    return ["You are in", "Keep this page open. The game begins when the lecturer starts it."];
  if (stage === stages)
    return [
      "The last stage has begun",
      "You joined after it started, so follow it on the lecturer’s screen.",
    ];
  return ["You play from the next stage", `Stage ${stage} began before you joined. Keep this page open.`];
}

/** For a student who has had no match yet. */
export function Waiting({ seat }: { seat: Seat }) {
  if (seat.status === "closed") {
    return (
      <Empty title="The room is closed" icon={DoorClosed}>
        You can close this page.
      </Empty>
    );
  }
  const [title, text] = wordsFor(seat);
  return (
    <>
      <div
        role="status"
        className="flex flex-1 [&_p:first-of-type]:font-semibold [&_p:first-of-type]:text-2xl"
      >
        <Empty title={title} icon={Hourglass}>
          {text}
        </Empty>
      </div>
      <p className="px-1 text-muted text-sm">
        In each round, you and a partner choose at the same time. Your two moves decide the points.
      </p>
      <PayoffTable seat={seat} />
    </>
  );
}
