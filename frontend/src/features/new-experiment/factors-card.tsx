import clsx from "clsx";
import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { LevelList } from "@/components/design/level-list";
import { NamedLevelList } from "@/components/design/named-level-list";
import { BLANK_NAMED_LEVEL } from "@/components/design/named-levels";
import { isSetting, SETTING_GROUPS, SETTINGS, usualLevels } from "@/components/game-settings/settings";
import { IconButton } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Input } from "@/components/ui/field";
import { Select } from "@/components/ui/select";
import type { DesignDraftProps } from "./design-draft";
import type { FactorDrafts } from "./factor-drafts";

const NAMED = "named";

export function FactorsCard({ draft: { factors }, change }: DesignDraftProps) {
  const set = (key: string, factor: FactorDrafts[string]) =>
    change({ factors: { ...factors, [key]: factor } });
  function remove(key: string) {
    const { [key]: _, ...others } = factors;
    change({ factors: others });
  }
  function add(choice: string) {
    if (isSetting(choice)) return set(choice, usualLevels(SETTINGS[choice]));
    let key = NAMED;
    while (key in factors) key += "+";
    set(key, { name: "", levels: [BLANK_NAMED_LEVEL, BLANK_NAMED_LEVEL] });
  }
  return (
    <Card
      title="Factors"
      description="Settings to vary. Every pairing is played at every combination of levels."
    >
      {Object.entries(factors).map(([key, factor]) =>
        Array.isArray(factor) ? (
          isSetting(key) && (
            <Factor key={key} {...SETTINGS[key]} onRemove={() => remove(key)}>
              <LevelList setting={SETTINGS[key]} levels={factor} onChange={(levels) => set(key, levels)} />
            </Factor>
          )
        ) : (
          <Factor
            key={key}
            label={factor.name.trim() || "unnamed"}
            hint="Each level is a name for any settings"
            heading={
              <Input
                aria-label="Name of the factor"
                placeholder="Such as language"
                autoCapitalize="none"
                className="font-medium max-sm:mb-1.5 sm:max-w-44 placeholder:font-normal"
                value={factor.name}
                onChange={({ target }) => set(key, { ...factor, name: target.value })}
              />
            }
            onRemove={() => remove(key)}
          >
            <NamedLevelList levels={factor.levels} onChange={(levels) => set(key, { ...factor, levels })} />
          </Factor>
        ),
      )}
      <Select aria-label="Add a factor" className="sm:max-w-56" value="" onChange={add}>
        <option value="">Add a factor…</option>
        <option value={NAMED}>Named levels, such as languages</option>
        {Object.entries(SETTING_GROUPS).map(([title, settings]) => (
          <optgroup key={title} label={title}>
            {Object.entries(settings).map(([name, { label }]) => (
              <option key={name} value={name} disabled={name in factors}>
                {label}
              </option>
            ))}
          </optgroup>
        ))}
      </Select>
    </Card>
  );
}

type FactorProps = {
  label: string;
  hint: string;
  /** In place of the label. The levels then go below it, at full width. */
  heading?: ReactNode;
  onRemove: () => void;
  children: ReactNode;
};

function Factor({ label, hint, heading, onRemove, children }: FactorProps) {
  return (
    <fieldset
      aria-label={`Factor: ${label}`}
      className="grid min-w-0 grid-cols-[minmax(0,1fr)_auto] items-start gap-x-4 gap-y-2 border-b pb-4 sm:grid-cols-[11rem_minmax(0,1fr)_auto]"
    >
      <div className={clsx(heading && "sm:col-span-2 sm:flex sm:items-center sm:gap-3")}>
        {heading ?? <p className="font-medium">{label}</p>}
        <p className="text-muted text-xs">{hint}</p>
      </div>
      <div className={heading ? "order-last col-span-full" : "max-sm:order-last max-sm:col-span-2"}>
        {children}
      </div>
      <IconButton label={`Remove the factor ${label}`} icon={Trash2} onClick={onRemove} />
    </fieldset>
  );
}
