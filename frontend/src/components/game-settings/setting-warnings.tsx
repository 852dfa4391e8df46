import { Warnings } from "@/components/ui/warnings";
import { isSetting, SETTINGS } from "./settings";

const withLabels = (warning: string) =>
  warning.replace(/'(\w+)'/g, (quoted, key: string) =>
    isSetting(key) ? `“${SETTINGS[key].label}”` : quoted,
  );

/** Warnings about a game. The server names a setting by its key, and these name it by the form's label. */
export function SettingWarnings({ of }: { of?: readonly string[] }) {
  return <Warnings of={of?.map(withLabels)} />;
}
