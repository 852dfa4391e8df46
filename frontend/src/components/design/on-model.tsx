import { Plus } from "lucide-react";
import { useState } from "react";
import { onModel, splitPlayer } from "@/api/agents";
import { ModelInput } from "@/components/models/model-input";
import { Button } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { Field } from "@/components/ui/field";
import { Select } from "@/components/ui/select";
import type { PlayerGroup } from "./players";

/** Adds a persona that one named model plays, so that two models can meet. */
export function OnModel({ groups, onAdd }: { groups: PlayerGroup[]; onAdd: (slug: string) => void }) {
  const personas = groups
    .flatMap(({ players }) => players)
    .filter(({ slug, hasPersona }) => hasPersona && !splitPlayer(slug).model);
  const [chosen, choose] = useState<string>();
  const [model, setModel] = useState("");
  const slug = chosen ?? personas[0]?.slug;
  if (!slug) return null;

  const add = () => {
    if (model.trim()) onAdd(onModel(slug, model));
    setModel("");
  };
  return (
    <Disclosure title="A persona on a named model" summary="so that two models can meet">
      <div className="grid grid-cols-1 items-end gap-3 sm:grid-cols-[minmax(0,1fr)_minmax(0,1fr)_auto]">
        <Field label="Persona">
          <Select value={slug} onChange={choose}>
            {personas.map(({ slug, name }) => (
              <option key={slug} value={slug}>
                {name}
              </option>
            ))}
          </Select>
        </Field>
        <Field label="Played by">
          <ModelInput
            placeholder="provider/model"
            value={model}
            onChange={setModel}
            onKeyDown={(event) => {
              if (event.key !== "Enter") return;
              event.preventDefault();
              add();
            }}
          />
        </Field>
        <Button icon={Plus} disabled={!model.trim()} onClick={add}>
          Add the player
        </Button>
      </div>
    </Disclosure>
  );
}
