import { queryOptions, useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import type { Machine } from "@/api/types";
import { StateDiagram } from "@/components/game/state-diagram";
import { Card } from "@/components/ui/card";
import { Field, NumberInput } from "@/components/ui/field";
import { Select } from "@/components/ui/select";
import { Loaded } from "@/components/ui/states";
import type { Draft, DraftProps } from "./draft";

const policiesQuery = queryOptions({
  queryKey: ["policies"],
  queryFn: async () => (await unwrap(api.GET("/api/v1/policies"))).items,
  staleTime: Number.POSITIVE_INFINITY,
});

export function PolicyFields({ draft, change }: DraftProps) {
  const names = useQuery(policiesQuery).data?.map(({ name }) => name) ?? [draft.policy];
  return (
    <div className="grid grid-cols-2 gap-4">
      <Field label="Rule">
        <Select value={draft.policy} onChange={(policy) => change({ policy })}>
          {names.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      </Field>
      {draft.policy === "RANDOM" && (
        <Field label="α" hint="The chance of cooperating, 0 to 1.">
          <NumberInput
            min={0}
            max={1}
            placeholder="0.5"
            value={draft.alpha}
            onChange={(alpha) => change({ alpha })}
          />
        </Field>
      )}
    </div>
  );
}

function withAlpha(rule: Machine, alpha = 0.5): Machine {
  return { states: rule.states.map((state) => ({ ...state, cooperate: Math.min(1, Math.max(0, alpha)) })) };
}

export function PolicyPreview({ draft }: { draft: Draft }) {
  const policies = useQuery(policiesQuery);
  const coin = draft.policy === "RANDOM";
  return (
    <Card title="Rule preview">
      <Loaded query={policies}>
        {(all) => {
          const policy = all.find(({ name }) => name === draft.policy);
          return (
            policy && (
              <>
                <p>{coin ? "Cooperates with probability α in every round." : policy.rule_text}</p>
                <StateDiagram machine={coin ? withAlpha(policy.rule, draft.alpha) : policy.rule} />
              </>
            )
          );
        }}
      </Loaded>
    </Card>
  );
}
