import { Trash2 } from "lucide-react";
import { LevelList } from "@/components/design/level-list";
import { isSetting, SETTING_GROUPS, SETTINGS, usualLevels } from "@/components/game-settings/settings";
import { IconButton } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Select } from "@/components/ui/select";
import type { DesignDraftProps } from "./design-draft";

export function FactorsCard({ draft: { factors = {} }, change }: DesignDraftProps) {
  const set = (name: string, levels: unknown[]) => change({ factors: { ...factors, [name]: levels } });
  function remove(name: string) {
    const { [name]: _, ...others } = factors;
    change({ factors: others });
  }
  return (
    <Card
      title="Factors"
      description="Settings to vary. Every pairing is played at every combination of levels."
    >
      {Object.keys(factors)
        .filter(isSetting)
        .map((name) => {
          const setting = SETTINGS[name];
          return (
            <fieldset
              key={name}
              aria-label={`Factor: ${setting.label}`}
              className="grid min-w-0 grid-cols-[minmax(0,1fr)_auto] items-start gap-x-4 gap-y-2 border-b pb-4 sm:grid-cols-[11rem_minmax(0,1fr)_auto]"
            >
              <div>
                <p className="font-medium">{setting.label}</p>
                <p className="text-muted text-xs">{setting.hint}</p>
              </div>
              <div className="max-sm:order-last max-sm:col-span-2">
                <LevelList
                  setting={setting}
                  levels={factors[name] ?? []}
                  onChange={(levels) => set(name, levels)}
                />
              </div>
              <IconButton
                label={`Remove the factor ${setting.label}`}
                icon={Trash2}
                onClick={() => remove(name)}
              />
            </fieldset>
          );
        })}
      <Select
        aria-label="Add a factor"
        className="sm:max-w-56"
        value=""
        onChange={(name) => isSetting(name) && set(name, usualLevels(SETTINGS[name]))}
      >
        <option value="">Add a factor…</option>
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
