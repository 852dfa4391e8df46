import { useState } from "react";
import type { AgentInput, GameInput } from "@/api/types";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Select } from "@/components/ui/select";
import { PromptPreview } from "./prompt-preview";
import { namesOf, optionLabel, RULES, SETTINGS, TREATMENTS } from "./settings";

/** A persona by its slug, or by a definition that is not in the roster. */
export type Previewed = { slug: string; name: string; inline?: AgentInput };

type Props = { game: GameInput; personas: Previewed[]; factors: Record<string, unknown[]> };

/** The prompt that a game gives, for any of its personas and at any level of its factors. */
export function GamePreview({ game, personas, factors }: Props) {
  const [slug, setSlug] = useState<string>();
  const [picked, setPicked] = useState<Record<string, number>>({});
  const persona = personas.find((each) => each.slug === slug) ?? personas[0];
  if (!persona) return <Notice>No persona plays, so there is no prompt. Policies ignore treatments.</Notice>;

  const varied = namesOf({ ...RULES, ...TREATMENTS }).flatMap((name) => {
    const levels = factors[name] ?? [];
    return levels.length > 0 ? { name, levels, at: Math.min(picked[name] ?? 0, levels.length - 1) } : [];
  });
  const levels = Object.fromEntries(varied.map(({ name, levels, at }) => [name, levels[at]]));
  return (
    <section aria-label="Prompt preview" className="flex min-w-0 flex-col gap-3">
      <div className="grid grid-cols-2 gap-x-4 gap-y-3">
        <Field label="Preview as">
          <Select value={persona.slug} onChange={setSlug}>
            {personas.map(({ slug, name }) => (
              <option key={slug} value={slug}>
                {name}
              </option>
            ))}
          </Select>
        </Field>
        {varied.map(({ name, levels, at }) => (
          <Field key={name} label={`At ${SETTINGS[name].label.toLowerCase()}`}>
            <Select value={at} onChange={(index) => setPicked({ ...picked, [name]: Number(index) })}>
              {[...levels.entries()].map(([index, level]) => (
                <option key={index} value={index}>
                  {optionLabel(SETTINGS[name], level) ??
                    (typeof level === "number" ? level : `Level ${index + 1}`)}
                </option>
              ))}
            </Select>
          </Field>
        ))}
      </div>
      <PromptPreview agent={persona.inline ?? persona.slug} game={{ ...game, ...levels }} />
    </section>
  );
}
