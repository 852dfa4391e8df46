import { X } from "lucide-react";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Field, Input } from "@/components/ui/field";
import { Select } from "@/components/ui/select";
import { columnsIn, type Mapping, type MappingProps, ROLES, type Role } from "./mapping";

const NAME_OF = { agent_a: "name_a", agent_b: "name_b" } as const;

export function ColumnFields(props: MappingProps) {
  const { mapping, preview, change } = props;
  const single = (role: Role, none?: string, also?: Mapping) => (
    <Select value={mapping[role] ?? ""} onChange={(column) => change({ [role]: column, ...also })}>
      <option value="" disabled={!none}>
        {none ?? "Choose a column"}
      </option>
      <Options columns={preview.columns} />
    </Select>
  );
  return (
    <Card title="Columns" description="Guessed from the headings. Correct what is wrong.">
      <div className="grid gap-4 sm:grid-cols-2">
        <Several field="match" hint="The columns that together tell one match from another." {...props} />
        <Field label={ROLES.round} hint="Its number within the match.">
          {single("round")}
        </Field>
        <Field label={ROLES.move_a}>{single("move_a")}</Field>
        <Field label={ROLES.move_b}>{single("move_b")}</Field>
        {(["agent_a", "agent_b"] as const).map((role) => (
          <Field key={role} label={ROLES[role]}>
            <div className="grid auto-cols-fr grid-flow-col gap-2">
              {single(role, "One name for all", { [NAME_OF[role]]: "" })}
              {!mapping[role] && (
                <Input
                  id={undefined}
                  aria-label={`Name of ${ROLES[role]}`}
                  placeholder="Its name"
                  value={mapping[NAME_OF[role]] ?? ""}
                  onChange={({ target }) => change({ [NAME_OF[role]]: target.value })}
                />
              )}
            </div>
          </Field>
        ))}
        <Several
          field="subject"
          hint="Optional. Who sat in seat A: strategies are fitted by subject."
          {...props}
        />
        <Several field="factors" hint="Optional. Columns to split the results by." {...props} />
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

function Several({ field, hint, mapping, preview, change }: MappingProps & { field: Role; hint: string }) {
  const chosen = columnsIn(mapping[field], preview.columns);
  const choose = (columns: string[]) => change({ [field]: columns.join() });
  return (
    <Field label={ROLES[field]} hint={hint}>
      <div className="flex flex-wrap gap-1.5">
        {chosen.map((column) => (
          <Button
            key={column}
            aria-label={`Remove ${column} from ${ROLES[field]}`}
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
    </Field>
  );
}
