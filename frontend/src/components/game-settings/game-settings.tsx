import { type ReactNode, useState } from "react";
import type { GameInput } from "@/api/types";
import { Disclosure } from "@/components/ui/disclosure";
import { Field, Input } from "@/components/ui/field";
import { describeTemplates, describeTreatments } from "./describe";
import { type Factors, valuesOf } from "./factors";
import { GamePreview } from "./game-preview";
import { PayoffFields } from "./payoff-fields";
import type { Previewed } from "./previewed";
import { SettingControl } from "./setting-control";
import { MAX_ROUNDS, namesOf, RULES, SETTINGS, type Setting, TREATMENTS } from "./settings";
import { TemplateEditor } from "./template-editor";

type Props = {
  value: GameInput;
  onChange: (game: GameInput) => void;
  /** Given for an experiment only: the settings that it varies, and so cannot be set here. */
  factors?: Factors;
  /** This form's own version of a setting, or null for one that it does not offer. */
  own?: Partial<Record<keyof GameInput, Setting | null>>;
  /** More fields, for the same grid. */
  children?: ReactNode;
};

const VARIED = <Input disabled placeholder="A factor" />;

type FieldProps = Props & { name: keyof GameInput; setting?: Setting; className?: string };

function SettingField({ name, setting: usual, own, value, onChange, factors, className }: FieldProps) {
  if (own?.[name] === null) return null;
  const setting = own?.[name] ?? usual ?? SETTINGS[name];
  return (
    <Field label={setting.label} hint={setting.hint} className={className}>
      {factors?.[name] ? (
        VARIED
      ) : (
        <SettingControl
          setting={setting}
          value={value[name]}
          onChange={(next) => onChange({ ...value, [name]: next })}
        />
      )}
    </Field>
  );
}

const CAP = { ...RULES.rounds, hint: "The most that can be played", standard: MAX_ROUNDS };

/** The settings that policies feel too. An empty field is left out, so the server's default holds. */
export function RuleSettings({ told, children, ...game }: Props & { told?: boolean }) {
  const { value, factors } = game;
  const open = value.stop_probability || factors?.stop_probability;
  return (
    <div className="@container">
      <div className="grid @xl:grid-cols-4 grid-cols-2 gap-4">
        <PayoffFields told={told} {...game} />
        <SettingField name="rounds" setting={open ? CAP : undefined} {...game} />
        <SettingField name="stop_probability" {...game} />
        <SettingField name="noise" {...game} />
        {children}
      </div>
    </div>
  );
}

/** All the fields of a game, for use inside a form. The prompts of `personas` can be previewed. */
export function GameSettings({ personas, children, ...game }: Props & { personas: Previewed[] }) {
  const { value, factors = {} } = game;
  const [unfolded, setUnfolded] = useState(false);
  const [editing, setEditing] = useState(false);
  const shown: Partial<Record<keyof GameInput, boolean>> = {
    identity: Boolean(game.factors),
    answer_field: valuesOf("answer", value, factors).some(
      (answer) => answer === "json" || answer === "schema",
    ),
    blocked_phrases: valuesOf("protocol", value, factors).includes("filtered"),
    prompt: false,
    templates: false,
  };
  const varied = namesOf(TREATMENTS).flatMap((name) =>
    name in factors ? SETTINGS[name].label.toLowerCase() : [],
  );
  const treated = [
    ...describeTreatments(value),
    ...(varied.length > 0 ? [`varied: ${varied.join(", ")}`] : []),
  ];
  return (
    <div className="@container flex flex-col gap-4">
      <RuleSettings told={personas.length > 0} {...game}>
        <SettingField name="window" {...game} />
        {children}
      </RuleSettings>
      <Disclosure
        title="Treatments and prompt"
        summary={
          treated.join(" · ") || `framing, memory, ${game.own?.chat === null ? "" : "chat, "}tools and more`
        }
        onToggle={setUnfolded}
      >
        {unfolded && (
          <div className="grid @3xl:grid-cols-[22.5rem_minmax(0,1fr)] grid-cols-1 items-start gap-x-6 gap-y-4">
            <div className="grid grid-cols-2 gap-4">
              {namesOf(TREATMENTS).map(
                (name) =>
                  (shown[name] ?? true) && (
                    <SettingField
                      key={name}
                      name={name}
                      className={name === "blocked_phrases" ? "col-span-2" : undefined}
                      {...game}
                    />
                  ),
              )}
            </div>
            <GamePreview game={value} personas={personas} factors={factors} />
          </div>
        )}
      </Disclosure>
      <Disclosure
        title="Templates"
        summary={describeTemplates(value).join(" · ") || "write every word that is sent"}
        onToggle={setEditing}
      >
        {editing && (
          <TemplateEditor game={value} onChange={game.onChange} personas={personas} factors={factors} />
        )}
      </Disclosure>
    </div>
  );
}
