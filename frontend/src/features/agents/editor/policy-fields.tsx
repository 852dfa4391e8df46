import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { policiesQuery } from "@/api/policies";
import { wordFault } from "@/components/design/faults";
import { RuleView } from "@/components/state-machine/state-diagram";
import { Card } from "@/components/ui/card";
import { Disclosure } from "@/components/ui/disclosure";
import { Field, Input, NumberInput, Textarea } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Segmented } from "@/components/ui/segmented";
import { Select } from "@/components/ui/select";
import { Loading } from "@/components/ui/states";
import { useLiveAnswer } from "@/hooks/use-live-answer";
import { faultOf, type PolicyDraft, ruleOf } from "./policy-draft";
import { LookupFields, MemoryOneFields, type RuleProps, StateFields } from "./rule-fields";

const FORMS = [
  { value: "built-in", label: "Built in", Fields: BuiltInFields },
  { value: "memory-one", label: "Memory one", Fields: MemoryOneFields },
  { value: "lookup", label: "Lookup", Fields: LookupFields },
  { value: "states", label: "States", Fields: StateFields },
] as const;

export function PolicyFields({ rule, change }: RuleProps) {
  const { Fields } = FORMS.find(({ value }) => value === rule.form) ?? FORMS[0];
  return (
    <>
      <Segmented
        label="Form of the rule"
        options={FORMS}
        value={rule.form}
        onChange={(form) => change({ form })}
      />
      <Fields rule={rule} change={change} />
      <Disclosure title="Description and source" open={Boolean(rule.description || rule.source) || undefined}>
        <Field label="Description" hint="The rule in words.">
          <Textarea
            className="field-sizing-content min-h-16"
            value={rule.description}
            onChange={({ target }) => change({ description: target.value })}
          />
        </Field>
        <Field label="Source" hint="Where it was published.">
          <Input value={rule.source} onChange={({ target }) => change({ source: target.value })} />
        </Field>
      </Disclosure>
    </>
  );
}

function BuiltInFields({ rule, change }: RuleProps) {
  const names = useQuery(policiesQuery).data?.map(({ name }) => name) ?? [rule.policy];
  return (
    <div className="grid grid-cols-2 gap-4">
      <Field label="Policy">
        <Select value={rule.policy} onChange={(policy) => change({ policy })}>
          {names.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      </Field>
      {rule.policy === "RANDOM" && (
        <Field label="α" hint="The chance of cooperating, 0 to 1.">
          <NumberInput
            min={0}
            max={1}
            placeholder="0.5"
            value={rule.alpha}
            onChange={(alpha) => change({ alpha })}
          />
        </Field>
      )}
    </div>
  );
}

export function PolicyPreview({ rule }: { rule: PolicyDraft }) {
  const fault = faultOf(rule);
  const { data, error } = useLiveAnswer("policy-preview", fault ? null : ruleOf(rule), (fields) =>
    unwrap(api.POST("/api/v1/policies/preview", { body: { kind: "policy", name: "Draft", ...fields } })),
  );
  const problem = fault ?? (error && wordFault(error));
  return (
    <Card title="Rule preview" description="The state machine that will play." className="lg:sticky lg:top-4">
      {problem && <Notice tone="caution">{problem}</Notice>}
      {!problem && !data && <Loading />}
      {data && (
        <>
          <p>{data.rule_text}</p>
          <RuleView machine={data.rule} />
        </>
      )}
    </Card>
  );
}
