import { ReasonText } from "@/components/runs/reason-text";
import { Card } from "@/components/ui/card";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/lib/format";
import { isBlind, latestStage, type Room } from "./room";
import { Veil } from "./veil";

/** The matches of this stage that an agent could not finish, and why. */
export function Stopped({ room }: { room: Room }) {
  if (room.stopped.length === 0) return null;
  const notices = room.stopped.map(({ matches, reason }) => (
    <Notice key={reason.code} tone="danger">
      <b className="font-semibold">An agent could not finish {plural(matches, "match", "matches")}.</b>{" "}
      {reason.code === "budget" ? (
        `${reason.cause ?? "The budget is spent."} Raise it under Settings before the next stage.`
      ) : (
        <ReasonText reason={reason} />
      )}
    </Notice>
  ));
  if (!isBlind(latestStage(room))) return notices;
  return (
    <Card>
      <Veil veiled what="A notice for the lecturer">
        {notices}
      </Veil>
    </Card>
  );
}
