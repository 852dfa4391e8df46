import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Field, Input } from "@/components/ui/field";
import { Select } from "@/components/ui/select";
import { columnsIn, type Mapping, type MappingProps, type Role, rolesIn, SHAPES } from "./mapping";

const NAME_OF = { agent_a: "name_a", agent_b: "name_b" } as const;
const HINTS: Partial<Record<Role, string>> = {
  match: "The columns that together tell one match from another.",
  round: "The column that counts the rounds.",
  group: "Optional. What pairs the players in a round, if partners change.",
  subject: "Optional. Who played: strategies are fitted by subject.",
  factors: "Optional. Columns to split the results by.",
};
const MARKED = "[&_select]:border-danger";

export function ColumnFields({ reshape, ...props }: MappingProps & { reshape: (to: Mapping) => void }) {
  const { mapping, preview, change } = props;
  const roles = rolesIn(mapping.shape);
  const labelled = (role: Role, control: ReactNode) => {
    const wrong = preview.field === role;
    const verdict = mapping[role] ? "This looks wrong. " : "This is needed. ";
    const hint = mapping.group && role === "match" ? "What tells sessions apart." : HINTS[role];
    return (
      roles[role] && (
        <Field
          key={role}
          label={roles[role]}
          className={wrong ? MARKED : undefined}
          hint={
            wrong ? (
              <>
                <strong className="font-medium text-danger">{verdict}</strong>
                {hint?.replace("Optional. ", "")}
              </>
            ) : (
              hint
            )
          }
        >
          {control}
        </Field>
      )
    );
  };
  const select = (role: Role, none?: string, also?: Mapping) => (
    <Select value={mapping[role] ?? ""} onChange={(column) => change({ [role]: column, ...also })}>
      <option value="" disabled={!none}>
        {none ?? "Choose a column"}
      </option>
      <Options columns={preview.columns} />
    </Select>
  );
  const single = (role: Role, none?: string) => labelled(role, select(role, none));
  const several = (role: Role) => labelled(role, <Several field={role} label={roles[role]} {...props} />);
  return (
    <Card title="Columns" description="Guessed from the headings. Correct what is wrong.">
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label="Each row holds" className={roles.round ? "sm:col-span-2" : undefined}>
          <Select
            value={mapping.shape ?? "rounds"}
            onChange={(shape) => reshape({ shape: shape as Mapping["shape"] })}
          >
            {Object.entries(SHAPES).map(([shape, words]) => (
              <option key={shape} value={shape}>
                {words}
              </option>
            ))}
          </Select>
        </Field>
        {several("match")}
        {single("round")}
        {single("move_a")}
        {single("move_b")}
        {(["agent_a", "agent_b"] as const).map((role) =>
          labelled(
            role,
            <div className="grid auto-cols-fr grid-flow-col gap-2">
              {select(role, "One name for all", { [NAME_OF[role]]: "" })}
              {!mapping[role] && (
                <Input
                  id={undefined}
                  aria-label={`Name of ${roles[role]}`}
                  placeholder="Its name"
                  value={mapping[NAME_OF[role]] ?? ""}
                  onChange={({ target }) => change({ [NAME_OF[role]]: target.value })}
                />
              )}
            </div>,
          ),
        )}
        {single("payoff_a", "Find by heading")}
        {single("payoff_b", "Find by heading")}
        {single("reasoning_a", "None")}
        {single("reasoning_b", "None")}
        {several("subject")}
        {several("subject_b")}
        {several("group")}
        {several("factors")}
      </div>
    </Card>
  );
}

function Options({ columns }: { columns: string[] }) {
  return [...new Set(columns)].filter(Boolean).map((column) => (
    <option key={column} value={column}>
      {column}
    </option>
  ));
}

function Several({ field, label, mapping, preview, change }: MappingProps & { field: Role; label?: string }) {
  const chosen = columnsIn(mapping[field], preview.columns);
  const choose = (columns: string[]) => change({ [field]: columns.join() });
  return (
    <div className="flex flex-wrap gap-1.5">
      {chosen.map((column) => (
        <Button
          key={column}
          aria-label={`Remove ${column} from ${label}`}
          className="max-w-full"
          onClick={() => choose(chosen.filter((each) => each !== column))}
        >
          <span className="truncate font-normal">{column}</span>
          <X className="text-muted" />
        </Button>
      ))}
      <Select className="min-w-28 flex-1" value="" onChange={(column) => choose([...chosen, column])}>
        <option value="">{chosen.length > 0 ? "Add…" : "None"}</option>
        <Options columns={preview.columns.filter((column) => !chosen.includes(column))} />
      </Select>
    </div>
  );
}
