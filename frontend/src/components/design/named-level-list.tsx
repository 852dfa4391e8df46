import { namesOf, SETTINGS } from "@/components/game-settings/settings";
import { Disclosure } from "@/components/ui/disclosure";
import { Input } from "@/components/ui/field";
import { RowList } from "@/components/ui/row-list";
import { YamlArea } from "@/components/ui/yaml-area";
import { BLANK_NAMED_LEVEL, type NamedLevel } from "./named-levels";

const EXAMPLE = `labels: {cooperate: Oui, defect: Non}
templates:
  system: ""
  round: |
    Tour {{ round }} : Oui ou Non ?`;

type Props = { levels: NamedLevel[]; onChange: (levels: NamedLevel[]) => void };

/** The levels of a named factor, each a name and the settings that it stands for. */
export function NamedLevelList({ levels, onChange }: Props) {
  return (
    <div className="@container flex flex-col gap-3">
      <RowList noun="level" rows={levels} next={BLANK_NAMED_LEVEL} onChange={onChange}>
        {(level, setLevel, number) => (
          <div className="grid @md:grid-cols-[6.5rem_minmax(0,1fr)] grid-cols-1 items-start gap-2">
            <Input
              aria-label={`Name of level ${number}`}
              placeholder="Its name"
              autoCapitalize="none"
              value={level.name}
              onChange={({ target }) => setLevel({ ...level, name: target.value })}
            />
            <div className="relative flex min-w-0 flex-col gap-1">
              <YamlArea
                aria-label={`Settings of level ${number}`}
                placeholder="Its settings, in YAML"
                className="max-h-72! min-h-9!"
                value={level.settings}
                onChange={(settings) => setLevel({ ...level, settings })}
              />
            </div>
          </div>
        )}
      </RowList>
      <Disclosure title="What a level can set">
        <p className="text-muted text-xs">
          What a level leaves out stays as in the game, so an empty level changes nothing.
        </p>
        <pre className="wrap-anywhere whitespace-pre-wrap rounded-lg bg-sunken p-3 font-mono text-xs">
          {EXAMPLE}
        </pre>
        <dl className="grid @md:grid-cols-[auto_1fr_auto_1fr] grid-cols-[auto_1fr] gap-x-3 gap-y-1 text-xs">
          {namesOf(SETTINGS).map((name) => (
            <div key={name} className="contents">
              <dt className="font-mono">{name}</dt>
              <dd className="text-muted">{SETTINGS[name].label}</dd>
            </div>
          ))}
        </dl>
      </Disclosure>
    </div>
  );
}
