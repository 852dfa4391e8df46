import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { agentQuery, agentsQuery } from "@/api/agents";
import { api, unwrap } from "@/api/client";
import type { Agent } from "@/api/types";
import { Acting, ReadOnly } from "@/components/ui/acting";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Field, Input } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { Segmented } from "@/components/ui/segmented";
import { toast } from "@/components/ui/toast";
import { useKeptState } from "@/hooks/use-kept-state";
import { PromptCard } from "../prompt-card";
import { type Draft, toInput, toPreview } from "./draft";
import { PersonaFields } from "./persona-fields";
import { faultOf } from "./policy-draft";
import { PolicyFields, PolicyPreview } from "./policy-fields";

const KINDS = [
  { value: "llm", label: "Persona" },
  { value: "policy", label: "Policy" },
] as const;

type Props = {
  /** The agent being edited. Without one, a new agent is made. */
  saved?: Agent;
  /** Each key has a draft of its own, which outlives a reload. */
  draftKey: string;
  initial: Draft;
  /** Goes first in the form. */
  children?: ReactNode;
};

export function Editor({ saved, draftKey, initial, children }: Props) {
  const queryClient = useQueryClient();
  const navigate = useNavigate();
  const [draft, setDraft, forget] = useKeptState(`agent.${draftKey}`, initial);
  const change = (changes: Partial<Draft>) => setDraft({ ...draft, ...changes });

  const save = useMutation({
    async mutationFn() {
      const fault = draft.kind === "policy" && faultOf(draft.rule);
      if (fault) throw new Error(fault);
      const body = toInput(draft);
      return saved
        ? unwrap(api.PATCH("/api/v1/agents/{slug}", { params: { path: { slug: saved.slug } }, body }))
        : unwrap(api.POST("/api/v1/agents", { body }));
    },
    async onSuccess(agent) {
      queryClient.setQueryData(agentQuery(agent.slug).queryKey, agent);
      queryClient.invalidateQueries(agentsQuery);
      toast(`Saved ${agent.name}.`);
      await leave(agent);
    },
    meta: { inline: true },
  });

  async function leave(to: Agent | undefined) {
    await (to ? navigate({ to: "/agents/$slug", params: { slug: to.slug } }) : navigate({ to: "/agents" }));
    forget();
  }

  return (
    <>
      <PageHeader
        title={saved ? `Edit ${saved.name}` : "New agent"}
        parent={
          <>
            <Link to="/agents">Agents</Link> / {saved?.slug ?? "new"}
          </>
        }
        description={saved && "Matches already played keep the agent as it was then."}
      />
      <Acting otherwise={<ReadOnly />}>
        <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-2">
          <Card>
            <form
              aria-label="Agent"
              className="flex flex-col gap-4"
              onSubmit={(event) => {
                event.preventDefault();
                save.mutate();
              }}
            >
              {!saved && (
                <div className="grid grid-cols-2 gap-4 border-b pb-4">
                  {children}
                  <Segmented
                    label="Kind"
                    options={KINDS}
                    value={draft.kind}
                    onChange={(kind) => change({ kind })}
                  />
                </div>
              )}
              <Field label="Name">
                <Input
                  required
                  value={draft.name}
                  onChange={({ target }) => change({ name: target.value })}
                />
              </Field>
              {draft.kind === "llm" ? (
                <PersonaFields draft={draft} change={change} />
              ) : (
                <PolicyFields
                  rule={draft.rule}
                  change={(changes) => change({ rule: { ...draft.rule, ...changes } })}
                />
              )}
              {save.error && <Notice tone="danger">{save.error.message}</Notice>}
              <div className="flex gap-2 border-t pt-4">
                <Button type="submit" variant="primary" busy={save.isPending}>
                  {saved ? "Save changes" : "Create agent"}
                </Button>
                <Button variant="ghost" onClick={() => leave(saved)}>
                  Discard
                </Button>
              </div>
            </form>
          </Card>
          {draft.kind === "llm" ? (
            <PromptCard agent={toPreview(draft)} />
          ) : (
            <PolicyPreview rule={draft.rule} />
          )}
        </div>
      </Acting>
    </>
  );
}
