import { Warnings } from "@/components/ui/warnings";
import { withLabels } from "./settings";

/** Warnings about a game, in the form's own words. */
export function SettingWarnings({ of }: { of?: readonly string[] }) {
  return <Warnings of={of?.map(withLabels)} />;
}
