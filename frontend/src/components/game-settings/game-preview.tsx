import { useState } from "react";
import type { GameInput } from "@/api/types";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Select } from "@/components/ui/select";
import { atLevel, type Factors, levelsOf } from "./factors";
import { PreviewAs, type Previewed, situationOf } from "./previewed";
import { PromptPreview } from "./prompt-preview";
import { isSetting, SETTINGS } from "./settings";

type Props = { game: GameInput; personas: Previewed[]; factors: Factors };

/** The prompt that a game gives, for any of its personas and at any level of its factors. */
export function GamePreview({ game, personas, factors }: Props) {
  const [position, setPosition] = useState(0);
  const [picked, setPicked] = useState<Record<string, number>>({});
  const persona = personas[position] ?? personas[0];
  if (!persona) return <Notice>No persona plays, so there is no prompt. Policies ignore treatments.</Notice>;

  const varied = Object.entries(factors).flatMap(([name, given]) => {
    const levels = levelsOf(name, given);
    const changesGame = levels.some(({ settings }) => Object.keys(settings).length > 0);
    return changesGame ? { name, levels, at: Math.min(picked[name] ?? 0, levels.length - 1) } : [];
  });
  const shown = varied.reduce((sofar, { levels, at }) => atLevel(sofar, levels[at]?.settings ?? {}), game);
  return (
    <section aria-label="Prompt preview" className="flex min-w-0 flex-col gap-3">
      <div className="grid grid-cols-2 gap-x-4 gap-y-3">
        <PreviewAs personas={personas} value={persona} onChange={setPosition} />
        {varied.map(({ name, levels, at }) => (
          <Field key={name} label={`At ${isSetting(name) ? SETTINGS[name].label.toLowerCase() : name}`}>
            <Select value={at} onChange={(index) => setPicked({ ...picked, [name]: Number(index) })}>
              {[...levels.entries()].map(([index, { label }]) => (
                <option key={index} value={index}>
                  {label}
                </option>
              ))}
            </Select>
          </Field>
        ))}
      </div>
      <PromptPreview {...situationOf(persona)} game={shown} />
    </section>
  );
}
