import { useState } from "react";
import type { GameInput } from "@/api/types";
import { wordFault } from "@/components/design/faults";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Segmented } from "@/components/ui/segmented";
import { Loading } from "@/components/ui/states";
import { TextBlock } from "@/components/ui/text-block";
import { type Factors, levelsOf, valuesOf } from "./factors";
import { HistoryEditor } from "./history-editor";
import { PreviewAs, type Previewed, situationOf } from "./previewed";
import { ANY_PERSONA, SAMPLE_HISTORY, usePrompts } from "./prompts";
import { SettingControl } from "./setting-control";
import { namesOf, SETTINGS, TEMPLATES, type TemplateName } from "./settings";
import { blamedTemplate } from "./template-fault";
import { TemplateSource } from "./template-source";

const RENDERED = { system: "system", round: "prompt", reask: "reask", chat: "chat_prompt" } as const;

type Props = {
  game: GameInput;
  onChange: (game: GameInput) => void;
  personas: Previewed[];
  factors: Factors;
};

/** A game's templates, one at a time, each beside what it makes. */
export function TemplateEditor({ game, onChange, personas, factors }: Props) {
  const chats = valuesOf("chat", game, factors).includes(true);
  // One that is written stays within reach when chat is turned off.
  const names = namesOf(TEMPLATES).filter((each) => each !== "chat" || chats || game.templates?.chat != null);
  const [chosen, choose] = useState<TemplateName>("round");
  const name = names.includes(chosen) ? chosen : "round";
  const [position, setPosition] = useState(0);
  const [history, setHistory] = useState(SAMPLE_HISTORY);
  // The field of a prompt with placeholders must not go while it is being rewritten.
  const [rewriting, setRewriting] = useState(false);

  const persona = personas[position] ?? personas[0];
  const { prompt, templates, ...settings } = name === "chat" ? { ...game, chat: true } : game;
  const standard = usePrompts({ agent: ANY_PERSONA, game: settings }).data?.standard_templates;
  const { data, error, stale } = usePrompts({
    ...(persona ? situationOf(persona) : { agent: ANY_PERSONA }),
    ...history,
    // A persona may need a system template that is yet to be written, or that only a factor's levels hold.
    game: {
      ...settings,
      prompt,
      templates: name === "system" ? templates : { ...templates, system: templates?.system ?? "" },
    },
  });
  const [lastGood, setLastGood] = useState(data);
  if (data && data !== lastGood) setLastGood(data);
  // A mistake stays until the answer to the next keystrokes has come, so that the page stands still.
  const [fault, setFault] = useState(error);
  if (!stale && error !== fault) setFault(error);
  const mistake = fault && blamedTemplate(fault) === name ? wordFault(fault) : undefined;

  const replacing = Object.entries(factors).flatMap(([factor, levels]) =>
    levelsOf(factor, levels).some(
      ({ settings }) => settings.templates?.[name] != null || (name === "round" && settings.prompt),
    )
      ? `“${factor}”`
      : [],
  );
  return (
    <section
      aria-label="Template editor"
      className="grid @2xl:grid-cols-2 grid-cols-1 items-start gap-x-6 gap-y-3"
    >
      <Segmented
        label="Message"
        options={names.map((value) => ({ value, label: TEMPLATES[value].short }))}
        value={name}
        onChange={choose}
      />
      {persona ? (
        <PreviewAs personas={personas} value={persona} onChange={setPosition} />
      ) : (
        <p className="self-end text-muted @2xl:pb-2">No persona plays, so nothing is sent yet.</p>
      )}
      {replacing.length > 0 && (
        <div className="col-span-full">
          <Notice>
            Some levels of {replacing.join(" and ")} have their own, which “Treatments and prompt” previews.
            This one is for the other levels.
          </Notice>
        </div>
      )}
      {name === "round" && (prompt || rewriting) ? (
        <fieldset className="flex min-w-0 flex-col gap-2" onBlur={() => setRewriting(false)}>
          <Field
            label={SETTINGS.prompt.label}
            hint="Written with {placeholders}. Empty it to write a template instead."
          >
            <SettingControl
              setting={SETTINGS.prompt}
              value={prompt}
              onChange={(text) => {
                setRewriting(true);
                onChange({ ...game, prompt: text as string | undefined });
              }}
            />
          </Field>
          {mistake && <Notice tone="danger">{mistake}</Notice>}
        </fieldset>
      ) : (
        <TemplateSource
          key={name}
          name={name}
          own={templates?.[name] ?? undefined}
          standard={standard?.[name] ?? undefined}
          mistake={mistake}
          onChange={(own) => onChange({ ...game, templates: { ...templates, [name]: own } })}
        />
      )}
      <div className="flex min-w-0 flex-col gap-2">
        {fault && !mistake && <Notice tone="caution">{wordFault(fault)}</Notice>}
        {lastGood ? (
          <TextBlock
            label={TEMPLATES[name].sent}
            text={lastGood[RENDERED[name]] ?? ""}
            empty={name === "system" ? "No system message is sent." : undefined}
          />
        ) : fault ? (
          <p className="rounded-lg bg-sunken p-3 text-muted">
            The prompt appears here once the mistake is mended.
          </p>
        ) : (
          <Loading />
        )}
        {fault && lastGood && <p className="text-caution text-xs">This is from before the mistake.</p>}
        {name !== "system" && <HistoryEditor history={history} onChange={setHistory} />}
      </div>
    </section>
  );
}
