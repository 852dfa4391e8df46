import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { api, byId, unwrap } from "@/api/client";
import { type Budget, BudgetFields } from "@/components/design/budget-fields";
import { FaultNotice } from "@/components/design/fault-notice";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { dollars, plural } from "@/lib/format";
import { TimerField } from "../timer-field";
import { byCode, hasSecret, type Room, useShowRoom } from "./room";

export function SettingsDialog({ room, onClose }: { room: Room; onClose: () => void }) {
  const { code, status } = room;
  const show = useShowRoom(code);
  // As it stood on opening: calls that ticked up with a student's moves would point at that student.
  const [usage] = useState(room.usage);
  // Only what was changed here is sent, so that nothing undoes a change from another window.
  const [timer, setTimer] = useState<{ seconds_per_round: number | null }>();
  const [budget, setBudget] = useState<Budget>();
  const save = useMutation({
    async mutationFn() {
      if (budget)
        await unwrap(api.PATCH("/api/v1/experiments/{id}", { ...byId(room.experiment), body: budget }));
      await show(api.PATCH("/api/v1/rooms/{code}", { ...byCode(code), body: timer ?? {} }));
    },
    onSuccess: onClose,
    meta: { inline: true },
  });
  return (
    <Dialog
      title="Settings"
      description={`So far: ${plural(usage.calls, "model call")}, cost ${dollars(usage.cost_usd)}. The timer can be changed between stages.`}
      onClose={onClose}
    >
      <form
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          save.mutate();
        }}
      >
        <TimerField
          disabled={status === "playing" || status === "closed"}
          value={(timer ?? room).seconds_per_round}
          onChange={(seconds_per_round) => setTimer({ seconds_per_round })}
        />
        <div className="grid grid-cols-2 gap-4">
          <BudgetFields
            value={{ ...room, ...budget }}
            onChange={(changes) => setBudget({ ...budget, ...changes })}
          />
        </div>
        <FaultNotice of={save.error} />
        <div className="flex items-center justify-between gap-4">
          <p className="text-muted">
            <Link to="/experiments/$id" params={{ id: String(room.experiment) }} className="link">
              The room’s experiment
            </Link>{" "}
            {hasSecret(room)
              ? "shows who meets a machine, so keep it off the projector."
              : "has the analysis and exports."}
          </p>
          <Button type="submit" variant="primary" busy={save.isPending}>
            Save
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
