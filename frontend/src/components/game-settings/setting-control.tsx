import { useQuery } from "@tanstack/react-query";
import { Fragment, useRef, useState } from "react";
import type { Schemas } from "@/api/client";
import { treatmentsQuery } from "@/api/treatments";
import type { GameInput, Templates } from "@/api/types";
import { type Llm, LlmInput } from "@/components/models/llm-input";
import { Button } from "@/components/ui/button";
import { CodeArea, insertAtCursor } from "@/components/ui/code-area";
import { Checkbox, Input, NumberInput, Textarea } from "@/components/ui/field";
import { Select } from "@/components/ui/select";
import { Tooltip } from "@/components/ui/tooltip";
import { BLANK_LEVEL, namesOf, PAYOFFS, type Setting, TEMPLATES } from "./settings";

type Control<T> = {
  value: T | undefined;
  /** Undefined once it is emptied. */
  onChange: (value: T | undefined) => void;
  /** Its accessible name, where no Field gives one. */
  label?: string;
};

/** The control for one value of any setting. */
export function SettingControl({ setting, value, onChange, label }: Control<unknown> & { setting: Setting }) {
  const bind = <T,>() => ({
    value: (value === BLANK_LEVEL ? undefined : (value ?? undefined)) as T,
    onChange,
  });
  switch (setting.control) {
    case "number":
      return (
        <NumberInput
          aria-label={label}
          placeholder={label ? undefined : String(setting.standard)}
          {...setting.range}
          {...bind<number>()}
        />
      );
    case "choice":
      return (
        <Select
          aria-label={label}
          value={String(value ?? setting.options[0]?.[0])}
          onChange={(text) => onChange(setting.options.find(([each]) => String(each) === text)?.[0])}
        >
          {setting.options.map(([each, text]) => (
            <option key={text} value={String(each)}>
              {text}
            </option>
          ))}
        </Select>
      );
    case "word":
      return (
        <Input
          aria-label={label}
          placeholder={label ? undefined : setting.standard}
          autoCapitalize="none"
          value={String(value ?? "")}
          onChange={({ target }) => onChange(target.value || undefined)}
        />
      );
    case "model":
      return <LlmInput aria-label={label} placeholder="provider/model" {...bind<Llm>()} />;
    case "payoffs":
      return (
        <PayoffsControl
          label={label ?? setting.label}
          blank={setting.blank}
          {...bind<GameInput["payoffs"]>()}
        />
      );
    case "labels":
      return <LabelsControl label={label ?? setting.label} {...bind<Schemas["Labels"]>()} />;
    case "phrases":
      return <PhrasesControl label={label} {...bind<string[]>()} />;
    case "placeholders":
      return <PlaceholdersControl label={label} {...bind<string>()} />;
    case "templates":
      return <TemplatesControl label={label} {...bind<Templates>()} />;
  }
}

function PayoffsControl({
  value,
  onChange,
  label,
  blank,
}: Control<GameInput["payoffs"]> & { blank?: string }) {
  return (
    <div className="grid grid-cols-4 gap-2">
      {PAYOFFS.map(({ name, standard }) => (
        <div key={name} className="relative">
          <span className="pointer-events-none absolute top-2.5 left-2 text-muted text-xs uppercase">
            {name[0]}
          </span>
          <NumberInput
            aria-label={`${label}: ${name}`}
            className="pl-6"
            value={value?.[name]}
            placeholder={blank ?? String(standard)}
            onChange={(points) => onChange({ ...value, [name]: points })}
          />
        </div>
      ))}
    </div>
  );
}

function LabelsControl({
  value = { cooperate: "", defect: "" },
  onChange,
  label,
}: Control<Schemas["Labels"]>) {
  const bind = (move: "cooperate" | "defect") => ({
    "aria-label": `${label}: word for ${move}`,
    value: value[move],
    required: Boolean(value.cooperate || value.defect),
    maxLength: 40,
    onChange({ target }: { target: HTMLInputElement }) {
      const next = { ...value, [move]: target.value };
      onChange(next.cooperate || next.defect ? next : undefined);
    },
  });
  return (
    <div className="grid grid-cols-2 gap-2">
      <Input {...bind("cooperate")} placeholder="C" />
      <Input {...bind("defect")} placeholder="D" id={undefined} />
    </div>
  );
}

function PhrasesControl({ value, onChange, label }: Control<string[]>) {
  const standard = useQuery(treatmentsQuery).data?.defaults.blocked_phrases;
  const phrases = (value ?? standard ?? []).join("\n");
  // What was typed is kept while it means the same list, so that a new line can be begun.
  const [typed, setTyped] = useState("");
  const read = (text: string) => text.split("\n").flatMap((line) => line.trim() || []);
  return (
    <Textarea
      aria-label={label}
      rows={5}
      placeholder="Nothing is blocked"
      value={read(typed).join("\n") === phrases ? typed : phrases}
      onChange={({ target }) => {
        setTyped(target.value);
        onChange(read(target.value));
      }}
    />
  );
}

function PlaceholdersControl({ value = "", onChange, label }: Control<string>) {
  const box = useRef<HTMLTextAreaElement>(null);
  const reference = useQuery(treatmentsQuery).data;
  return (
    <div className="flex flex-col items-start gap-1.5">
      <CodeArea
        ref={box}
        aria-label={label}
        placeholder="The standard prompt"
        value={value}
        onChange={(text) => onChange(text || undefined)}
      />
      {reference && !value && (
        <Button size="sm" onClick={() => onChange(reference.template)}>
          Start from the standard prompt
        </Button>
      )}
      {reference && value && (
        <div className="flex flex-wrap gap-1">
          {reference.placeholders.map(({ name, description }) => (
            <Tooltip key={name} content={description}>
              <button
                type="button"
                className="h-6 rounded bg-sunken px-1.5 font-mono text-muted text-xs hover:text-ink"
                onClick={() => box.current && onChange(insertAtCursor(box.current, `{${name}}`))}
              >{`{${name}}`}</button>
            </Tooltip>
          ))}
        </div>
      )}
    </div>
  );
}

function TemplatesControl({ value, onChange, label }: Control<Templates>) {
  return (
    <fieldset aria-label={label} className="flex min-w-0 flex-col gap-2 rounded-lg border p-3">
      {namesOf(TEMPLATES).map((name) => {
        const text = value?.[name];
        const set = (next: string | undefined) => onChange({ ...value, [name]: next });
        return (
          <Fragment key={name}>
            <Checkbox
              label={`Own ${TEMPLATES[name].label.toLowerCase()}`}
              checked={text != null}
              onChange={(own) => set(own ? "" : undefined)}
            />
            {text != null && (
              <CodeArea
                aria-label={TEMPLATES[name].label}
                placeholder={name === "system" ? "No system message is sent." : undefined}
                value={text}
                onChange={set}
              />
            )}
          </Fragment>
        );
      })}
    </fieldset>
  );
}
