import type { Agent } from "@/api/types";
import { NumberInput } from "@/components/ui/field";
import { RowList } from "@/components/ui/row-list";
import { Select } from "@/components/ui/select";
import { MachineSelect } from "./machine-select";
import { agentOf, PEER, type StageDraft, USUAL_PERCENT } from "./room-draft";

const FORMS: Record<StageDraft["form"], string> = {
  peer: "Classmates",
  agent: "An agent",
  mixed: "Mixed, in secret",
};

type Props = {
  stages: StageDraft[];
  roster: Agent[];
  simulate: boolean;
  onChange: (stages: StageDraft[]) => void;
};

export function Schedule({ stages, roster, simulate, onChange }: Props) {
  return (
    <RowList noun="stage" rows={stages} next={PEER} least={1} onChange={onChange}>
      {(stage, setStage, number) => (
        <div className="grid grid-cols-[3.75rem_minmax(0,1fr)] items-center gap-2 sm:grid-cols-[3.75rem_10rem_minmax(0,1fr)_12rem] max-sm:[&>:nth-child(n+3)]:col-start-2">
          <span className="whitespace-nowrap font-medium text-[0.8125rem]">Stage {number}</span>
          <Select
            aria-label={`Partners in stage ${number}`}
            value={stage.form}
            onChange={(form) =>
              setStage(form === "peer" ? PEER : { ...stage, form: form as StageDraft["form"] })
            }
          >
            {Object.entries(FORMS).map(([form, label]) => (
              <option key={form} value={form}>
                {label}
              </option>
            ))}
          </Select>
          {stage.form === "peer" ? (
            <span className="col-span-2 text-muted text-xs max-sm:hidden">
              Paired at random, with a new partner where possible
            </span>
          ) : (
            <MachineSelect
              aria-label={`Agent of stage ${number}`}
              agents={roster}
              value={agentOf(stage, simulate)}
              onChange={(agent) => setStage({ ...stage, agent })}
            />
          )}
          {stage.form === "mixed" && (
            <div className="flex items-center gap-1.5 whitespace-nowrap text-muted text-xs">
              meets
              <NumberInput
                aria-label={`Percent of the class that meets the agent in stage ${number}`}
                min={1}
                max={99}
                placeholder={String(USUAL_PERCENT)}
                className="text-sm"
                value={stage.percent}
                onChange={(percent) => setStage({ ...stage, percent })}
              />
              % of the class
            </div>
          )}
        </div>
      )}
    </RowList>
  );
}
