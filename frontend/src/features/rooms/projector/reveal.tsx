import { Bot, EyeOff, type LucideIcon, User } from "lucide-react";
import type { Schemas } from "@/api/client";
import { SimulatedBadge } from "@/components/runs/status-badge";
import { Card } from "@/components/ui/card";
import { Fact } from "@/components/ui/facts";
import { Empty } from "@/components/ui/states";
import { number, percent } from "@/lib/format";
import { plainName } from "@/lib/strategy-words";
import { Names } from "./names";
import { type Room, type Stage, stageName } from "./room";

/** The stages that have been revealed: the mixed ones first, and of those the latest. */
export function Reveal({ room }: { room: Room }) {
  const mixedFirst = (a: Stage, b: Stage) => Number(b.form === "mixed") - Number(a.form === "mixed");
  if (room.revealed === 0) {
    return (
      <Card className="min-h-80 text-xl">
        <Empty title="Nothing has been revealed" icon={EyeOff}>
          After a stage, Reveal shows who met a machine and how well they guessed.
        </Empty>
      </Card>
    );
  }
  return room.stages
    .toReversed()
    .sort(mixedFirst)
    .map(
      (stage) =>
        stage.reveal && <StageReveal key={stage.number} room={room} stage={stage} {...stage.reveal} />,
    );
}

function StageReveal({
  room,
  stage,
  met_person,
  met_machine,
}: { room: Room; stage: Stage } & Schemas["StageReveal"]) {
  const { agent, form } = stage;
  const right = met_person.said_person + met_machine.said_machine;
  const guesses = right + met_person.said_machine + met_machine.said_person;
  const machine = plainName(agent?.name ?? room.filler);
  const model =
    agent?.model && !machine.includes(agent.model.model) ? `, played by ${agent.model.model}` : "";
  const met = new Set(met_machine.students);
  return (
    <Card
      title={`Stage ${stage.number}: ${stageName(stage)}`}
      actions={agent?.simulated && <SimulatedBadge />}
    >
      {form === "mixed" && (
        <p className="-mt-2 font-semibold text-3xl text-accent tracking-tight sm:text-5xl">
          {guesses > 0 ? `${number(right)} of ${number(guesses)} guessed right` : "Nobody guessed"}{" "}
          {guesses > 0 && (
            <span className="inline-block font-normal text-muted text-xl tracking-normal">
              {percent(right / guesses)}, where a coin would get 50%
            </span>
          )}
        </p>
      )}
      <div className="grid auto-cols-fr gap-4 md:grid-flow-col">
        <Meeting
          partner="person"
          icon={User}
          detail="A classmate"
          meeting={met_person}
          guessed={form === "mixed"}
        />
        <Meeting
          partner="machine"
          icon={Bot}
          detail={agent ? machine + model : `${machine}, in the odd seat`}
          meeting={met_machine}
          guessed={form === "mixed"}
        />
      </div>
      {form !== "agent" && met.size > 0 && (
        <div className="flex gap-x-3 gap-y-1 max-md:flex-col">
          <p className="shrink-0 py-0.5 text-lg text-muted">Met a machine:</p>
          <Names
            label="Who met a machine"
            students={room.students.filter(({ id }) => met.has(id))}
            letters={200}
          />
        </div>
      )}
    </Card>
  );
}

type MeetingProps = {
  partner: "person" | "machine";
  icon: LucideIcon;
  detail: string;
  meeting: Schemas["Meeting"];
  guessed: boolean;
};

function Meeting({ partner, icon: Icon, detail, meeting, guessed }: MeetingProps) {
  const { students, cooperation, partner_cooperation, said_person, said_machine } = meeting;
  if (students.length === 0) return null;
  return (
    <section aria-label={`Met a ${partner}`} className="flex min-w-0 flex-col gap-3 rounded-lg border p-4">
      <div>
        <h3 className="flex items-center gap-2 font-semibold text-2xl tracking-tight">
          <Icon className="size-6 shrink-0" />
          {number(students.length)} met a {partner}
        </h3>
        <p className="wrap-anywhere text-lg text-muted">{detail}</p>
      </div>
      <dl className="grid grid-cols-2 items-end gap-3 tabular-nums [&_dd]:font-semibold [&_dd]:text-4xl sm:[&_dt]:text-base">
        {guessed && <Fact label="Said “a person”">{number(said_person)}</Fact>}
        {guessed && <Fact label="Said “a machine”">{number(said_machine)}</Fact>}
        <Fact label="They cooperated">{percent(cooperation)}</Fact>
        {partner === "machine" && <Fact label="The machine cooperated">{percent(partner_cooperation)}</Fact>}
      </dl>
    </section>
  );
}
