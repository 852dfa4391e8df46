import { SettingControl } from "@/components/game-settings/setting-control";
import { BLANK_LEVEL, type Setting } from "@/components/game-settings/settings";
import { RowList } from "@/components/ui/row-list";
import { ToggleChip } from "@/components/ui/toggle-chip";

/** The levels that have been filled in. */
export const filledLevels = (levels: unknown[]) => levels.filter((level) => level !== BLANK_LEVEL);

type Props = { setting: Setting; levels: unknown[]; onChange: (levels: unknown[]) => void };

/** The levels of one factor. Pass them through `filledLevels` before sending them. */
export function LevelList({ setting, levels, onChange }: Props) {
  if (setting.control === "choice") {
    return (
      <div className="flex min-h-9 flex-wrap items-center gap-1.5">
        {setting.options.map(([value, label]) => {
          const on = levels.includes(value);
          const toggled = on ? levels.filter((level) => level !== value) : [...levels, value];
          return (
            <ToggleChip key={label} on={on} onClick={() => onChange(toggled)}>
              {label}
            </ToggleChip>
          );
        })}
      </div>
    );
  }
  // For these, an empty level is one in its own right: the standard.
  const emptied = setting.control === "labels" || setting.control === "placeholders" ? null : BLANK_LEVEL;
  return (
    <RowList
      noun="level"
      rows={levels}
      next={setting.control === "phrases" ? [] : setting.control === "templates" ? {} : emptied}
      inline={setting.control === "number"}
      onChange={onChange}
    >
      {(level, setLevel, number) => (
        <SettingControl
          setting={setting}
          label={`${setting.label}, level ${number}`}
          value={level}
          onChange={(value) => setLevel(value ?? emptied)}
        />
      )}
    </RowList>
  );
}
