import { useQuery } from "@tanstack/react-query";
import { RotateCcw } from "lucide-react";
import { useId, useRef, useState } from "react";
import { treatmentsQuery } from "@/api/treatments";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { CodeArea, insertAtCursor } from "@/components/ui/code-area";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { Disclosure } from "@/components/ui/disclosure";
import { Checkbox } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { TEMPLATES, type TemplateName } from "./settings";
import { namedLine } from "./template-fault";

type Props = {
  name: TemplateName;
  /** Undefined for the standard one. The empty text is a template too. */
  own: string | undefined;
  /** Undefined until the server has given it. */
  standard: string | undefined;
  mistake: string | undefined;
  onChange: (own: string | undefined) => void;
};

/** One template's text, which is the standard one until it is changed. */
export function TemplateSource({ name, own, standard, mistake, onChange }: Props) {
  const id = useId();
  const box = useRef<HTMLTextAreaElement>(null);
  const variables = useQuery(treatmentsQuery).data?.variables ?? [];
  const [setAside, putAside] = useState<string>();
  const [asking, setAsking] = useState(false);
  const { label } = TEMPLATES[name];
  const text = own ?? standard ?? "";
  const line = mistake ? namedLine(mistake, text) : undefined;

  function omit(omitted: boolean) {
    putAside(omitted ? own : undefined);
    onChange(omitted ? "" : setAside);
  }
  function select({ start, text }: NonNullable<typeof line>) {
    box.current?.focus();
    box.current?.setSelectionRange(start, start + text.length);
  }
  return (
    <div className="flex min-w-0 flex-col gap-2">
      <div className="flex items-center gap-2">
        <label htmlFor={id} className="font-medium text-[0.8125rem]">
          {label}
        </label>
        <Badge tone={own === undefined ? "neutral" : "accent"}>
          {own === undefined ? "Standard" : "Yours"}
        </Badge>
        <Button
          variant="ghost"
          size="sm"
          icon={RotateCcw}
          className="-mr-2 ml-auto"
          disabled={own === undefined}
          onClick={() => (own ? setAsking(true) : onChange(undefined))}
        >
          Use the standard
        </Button>
      </div>
      <CodeArea
        id={id}
        ref={box}
        aria-invalid={Boolean(mistake)}
        aria-describedby={mistake && `${id}-mistake`}
        className="min-h-28"
        readOnly={(own ?? standard) === undefined}
        placeholder={own === "" && name === "system" ? "Empty, so no system message is sent." : undefined}
        value={text}
        onChange={onChange}
      />
      {mistake && (
        <Notice tone="danger">
          <p id={`${id}-mistake`}>{mistake}</p>
          {line && (
            <button type="button" className="mt-1 flex max-w-full gap-2 text-xs" onClick={() => select(line)}>
              <span className="shrink-0 font-medium underline">Go to line {line.number}</span>
              <code className="truncate">{line.text}</code>
            </button>
          )}
        </Notice>
      )}
      {name === "system" && <Checkbox label="No system message" checked={own === ""} onChange={omit} />}
      <Disclosure title="Variables" summary="click one to insert it">
        <dl className="grid max-h-72 overflow-y-auto rounded-lg border p-2 grid-cols-[auto_minmax(0,1fr)] items-baseline gap-x-3 gap-y-1.5 text-xs">
          {variables.map(({ name, description }) => (
            <div key={name} className="contents">
              <dt>
                <button
                  type="button"
                  className="h-6 rounded bg-sunken px-1.5 font-mono hover:text-accent"
                  onClick={() => box.current && onChange(insertAtCursor(box.current, `{{ ${name} }}`))}
                >
                  {name}
                </button>
              </dt>
              <dd className="wrap-anywhere text-muted">{description}</dd>
            </div>
          ))}
        </dl>
      </Disclosure>
      {asking && (
        <ConfirmDialog
          title={`Use the standard ${label.toLowerCase()}?`}
          description="The text that you wrote is discarded."
          yes="Discard my text"
          no="Keep it"
          onConfirm={async () => onChange(undefined)}
          onClose={() => setAsking(false)}
        />
      )}
    </div>
  );
}
