import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, unwrap } from "@/api/client";
import type { QuestionRun } from "@/api/types";
import { CallView } from "@/components/calls/call-view";
import { RoundsPattern } from "@/components/moves/rounds-pattern";
import { Dialog } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { Select } from "@/components/ui/select";
import { Loaded } from "@/components/ui/states";
import { keyOf, type RunType } from "./runs";

type Props = {
  type: RunType;
  run: QuestionRun;
  /** One question, or its repeats. */
  numbers: number[];
  history: { moves: string; opponent_moves: string };
  title: string;
  description: ReactNode;
  onClose: () => void;
};

/** The history that a question showed, and every call that it took. */
export function QuestionDialog({ type, run: { id, usage }, numbers, history, ...dialog }: Props) {
  const [round, setRound] = useState(numbers[0]);
  const calls = useQuery({
    queryKey: [...keyOf(type, id), "calls", round, usage.calls],
    queryFn: () =>
      unwrap(api.GET(`/api/v1/${type}/{id}/calls`, { params: { path: { id }, query: { round } } })),
    placeholderData: (earlier, query) => (query?.queryKey[3] === round ? earlier : undefined),
  });
  const rounds = [...history.moves].map((own, index) => own + history.opponent_moves.charAt(index));
  return (
    <Dialog {...dialog}>
      {rounds.length > 0 && (
        <div className="flex gap-3 text-muted text-xs leading-6">
          <p className="shrink-0">
            The agent
            <br />
            Opponent
          </p>
          <div className="flex min-w-0 *:flex-wrap *:gap-y-2">
            <RoundsPattern label="History" rounds={rounds} />
          </div>
        </div>
      )}
      {numbers.length > 1 && (
        <Field label="Repeat" className="max-w-32">
          <Select value={round} onChange={(chosen) => setRound(Number(chosen))}>
            {numbers.map((each, index) => (
              <option key={each} value={each}>
                {index + 1} of {numbers.length}
              </option>
            ))}
          </Select>
        </Field>
      )}
      <Loaded query={calls}>
        {({ items }) =>
          items.length === 0 ? (
            <p className="text-muted">It has not been asked yet.</p>
          ) : (
            items.map((call) => <CallView key={call.id} call={call} folded={items.length > 1} />)
          )
        }
      </Loaded>
    </Dialog>
  );
}
