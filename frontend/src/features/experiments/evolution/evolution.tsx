import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "@/api/client";
import { analysisOf, type Experiment } from "@/api/experiments";
import { wordFault } from "@/components/design/faults";
import { withLabels } from "@/components/game-settings/settings";
import { describeFactors, type Factors, levelId, levelKey } from "@/components/results/levels";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Field, NumberInput } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Select } from "@/components/ui/select";
import { Loading } from "@/components/ui/states";
import { ToggleChip } from "@/components/ui/toggle-chip";
import { Warnings } from "@/components/ui/warnings";
import { conditionKey, type Slice } from "../slice";
import { useChoices } from "../use-choices";
import { Fixation } from "./fixation";
import { Population } from "./population";

const NUMBERS = [
  { name: "generations", label: "Generations", min: 1, step: 1 },
  { name: "selection", label: "Selection", min: 0 },
  { name: "population", label: "Population", min: 2, step: 1 },
  { name: "runs", label: "Runs", min: 1, step: 1 },
  { name: "seed", label: "Seed", min: 0, step: 1 },
] as const;

const idsOf = (factors: Factors = {}) =>
  Object.fromEntries(Object.entries(factors).map(([name, level]) => [name, levelId(levelKey(level))]));

export function Evolution({ experiment, slice }: { experiment: Experiment; slice: Slice }) {
  const [{ evolution: settings, among, under }, choose] = useChoices();
  const [typed, setTyped] = useState(settings ?? {});
  const everyone = slice.results.players.map(({ slug }) => slug).sort(slice.inOrder);
  const chosen = among?.split(",") ?? everyone;
  const conditions = [...new Map(slice.conditions.map((factors) => [conditionKey(factors), factors]))];
  const named = conditions.findIndex(
    ([, factors]) => under && conditionKey(idsOf(factors)) === conditionKey(under),
  );
  const condition = named >= 0 ? named : (settings?.condition ?? 0);
  const show = (position: number, numbers = settings) =>
    choose({
      evolution: { ...numbers, condition: undefined },
      under: conditions.length > 1 ? idsOf(conditions[position]?.[1]) : undefined,
    });
  const unmet = slice.results.groups.find(
    ({ agent, opponent, factors, matches }) =>
      matches === 0 &&
      chosen.includes(agent) &&
      chosen.includes(opponent) &&
      conditionKey(factors) === conditions[condition]?.[0],
  );
  // The agents are named, so that one who has only just been added is left out until the results show it.
  const query = { ...settings, condition, agents: chosen.join() };
  const { data, error, isPlaceholderData } = useQuery({
    ...analysisOf(experiment, "evolution", query, 15_000),
    enabled: !unmet,
    queryFn: ({ signal }) =>
      unwrap(
        api.GET("/api/v1/experiments/{id}/evolution", {
          signal,
          params: { path: { id: experiment.id }, query },
        }),
      ),
  });

  return (
    <>
      <Card
        title="Evolution"
        description="Agents that earn more have more offspring. It runs on the measured payoffs, so it calls no model. Selection 0 is pure drift."
      >
        <fieldset className="flex flex-wrap gap-1.5">
          <legend className="sr-only">Agents in the population</legend>
          {everyone.map((slug) => {
            const on = chosen.includes(slug);
            const toggled = on ? chosen.filter((each) => each !== slug) : [...chosen, slug];
            return (
              <ToggleChip
                key={slug}
                on={on}
                disabled={on && chosen.length <= 2}
                onClick={() => choose({ among: toggled.join() })}
              >
                {slice.nameOf(slug)}
              </ToggleChip>
            );
          })}
        </fieldset>
        <form
          className="flex flex-wrap items-end gap-3"
          onSubmit={(event) => {
            event.preventDefault();
            show(condition, typed);
          }}
        >
          {conditions.length > 1 && (
            <Field label="Condition" className="w-52">
              <Select value={condition} onChange={(position) => show(Number(position))}>
                {conditions.map(([key, factors], position) => (
                  <option key={key} value={position}>
                    {describeFactors(factors)}
                  </option>
                ))}
              </Select>
            </Field>
          )}
          {NUMBERS.map(({ name, label, ...limits }) => (
            <Field key={name} label={label} className="w-24">
              <NumberInput
                {...limits}
                value={typed[name]}
                placeholder={data && String(data.settings[name])}
                onChange={(value) => setTyped({ ...typed, [name]: value })}
              />
            </Field>
          ))}
          <Button type="submit" busy={isPlaceholderData}>
            Evolve
          </Button>
        </form>
      </Card>
      {unmet && (
        <Notice>
          Evolution needs every pairing’s payoff, and no match of {slice.nameOf(unmet.agent)} against{" "}
          {slice.nameOf(unmet.opponent)} has completed. Wait for one, or leave either agent out above.
        </Notice>
      )}
      {!unmet && error && <Notice tone="danger">{withLabels(wordFault(error))}</Notice>}
      {!unmet && !error && !data && <Loading />}
      {!unmet && !error && data && (
        <>
          <Warnings of={data.warnings} />
          <div className="grid grid-cols-1 gap-4 lg:grid-cols-2">
            <Population
              title="Replicator dynamics"
              description="An infinite population, from an even mix until it settles. No chance is involved."
              file="replicator"
              condition={describeFactors(data.factors)}
              {...{ slice, shares: data.replicator, simulated: data.simulated }}
            />
            <Population
              title="Moran process"
              description={`One run with n = ${data.settings.population} individuals, until one kind takes over or time is up.`}
              file="moran"
              condition={describeFactors(data.factors)}
              {...{ slice, shares: data.moran.path, simulated: data.simulated }}
            />
          </div>
          <Fixation slice={slice} evolution={data} />
        </>
      )}
    </>
  );
}
