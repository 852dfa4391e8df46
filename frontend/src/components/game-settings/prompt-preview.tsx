import { Plus, Undo2 } from "lucide-react";
import { useState } from "react";
import { api, unwrap } from "@/api/client";
import type { AgentInput, GameInput } from "@/api/types";
import { MoveChip } from "@/components/moves/move-chip";
import { IconButton } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Loading } from "@/components/ui/states";
import { TextBlock } from "@/components/ui/text-block";
import { useLiveAnswer } from "@/hooks/use-live-answer";
import { SettingWarnings } from "./setting-warnings";

const LONGEST_HISTORY = 12;
const SIDES = [
  { key: "moves", label: "This agent" },
  { key: "opponent_moves", label: "Opponent" },
] as const;

type History = Record<(typeof SIDES)[number]["key"], string>;

type Props = { /** A slug, or an agent that is not saved. */ agent: string | AgentInput; game?: GameInput };

function fetchPrompts({ agent, ...body }: Props & History) {
  return typeof agent === "string"
    ? unwrap(api.POST("/api/v1/agents/{slug}/prompt", { params: { path: { slug: agent } }, body }))
    : unwrap(api.POST("/api/v1/agents/preview", { body: { agent, ...body } }));
}

/** The prompts exactly as the server would send them, for a history that the user can change. */
export function PromptPreview(props: Props) {
  const [history, setHistory] = useState<History>({ moves: "CCD", opponent_moves: "CDC" });
  const { data, error } = useLiveAnswer("preview", { ...props, ...history }, fetchPrompts);
  if (!data) return error ? <Notice tone="caution">{error.message}</Notice> : <Loading />;
  const tools = data.tools.map(({ name, description }) => `${name}: ${description}`);
  return (
    <>
      <SettingWarnings of={data.warnings} />
      <TextBlock label="System prompt" text={data.system} />
      <HistoryEditor history={history} onChange={setHistory} />
      <TextBlock label="Round prompt" text={data.prompt} />
      {data.chat_prompt && <TextBlock label="Chat prompt, sent before it" text={data.chat_prompt} />}
      {tools.length > 0 && <TextBlock label="Tools offered" text={tools.join("\n")} />}
    </>
  );
}

function HistoryEditor({ history, onChange }: { history: History; onChange: (history: History) => void }) {
  const { length } = history.moves;
  const both = (change: (moves: string) => string) =>
    onChange({ moves: change(history.moves), opponent_moves: change(history.opponent_moves) });
  const rounds = Array.from({ length }, (_, index) => index + 1);
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1 text-muted text-xs">A sample history. Click a move to flip it.</legend>
      <div className="flex items-center">
        <div className="mr-2 min-w-0 overflow-x-auto p-1 pl-0">
          {SIDES.map(({ key, label }) => (
            <div key={key} className="flex h-7 items-center">
              <span className="w-20 shrink-0 text-xs">{label}</span>
              {rounds.map((round) => {
                const moves = history[key];
                const move = moves.charAt(round - 1);
                const flipped = moves.slice(0, round - 1) + (move === "C" ? "D" : "C") + moves.slice(round);
                return (
                  <button
                    key={round}
                    type="button"
                    aria-label={`${label}, round ${round}: ${move}`}
                    className="grid size-7 shrink-0 place-items-center rounded -outline-offset-1 hover:bg-sunken"
                    onClick={() => onChange({ ...history, [key]: flipped })}
                  >
                    <MoveChip move={move} />
                  </button>
                );
              })}
            </div>
          ))}
        </div>
        <IconButton
          label="Add a round"
          icon={Plus}
          disabled={length >= LONGEST_HISTORY}
          onClick={() => both((moves) => `${moves}C`)}
        />
        <IconButton
          label="Remove the last round"
          icon={Undo2}
          disabled={length === 0}
          onClick={() => both((moves) => moves.slice(0, -1))}
        />
      </div>
    </fieldset>
  );
}
