import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { agentQuery, agentsQuery, hasPersona, identityOf, NEEDS_TEMPLATE, needsTemplate } from "@/api/agents";
import { api, unwrap } from "@/api/client";
import type { Agent } from "@/api/types";
import { DraftNotice } from "@/components/design/draft-notice";
import { FaultNotice } from "@/components/design/fault-notice";
import { Acting, ReadOnly } from "@/components/ui/acting";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Field, Input } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { Segmented } from "@/components/ui/segmented";
import { toast } from "@/components/ui/toast";
import { useDraft } from "@/hooks/use-draft";
import { readMapping } from "@/lib/yaml";
import { PromptCard } from "../prompt-card";
import {
  type AgentDraft,
  agentDraftOf,
  FORMS,
  formOf,
  hasVars,
  isEditable,
  isPersonaDraft,
  toInput,
  toPreview,
} from "./agent-draft";
import { describeDropped, revise } from "./claims";
import { PersonaFields } from "./persona-fields";
import { faultOf } from "./policy-draft";
import { PolicyFields, PolicyPreview } from "./policy-fields";
import { VarsField } from "./vars-field";

type Props = {
  /** The agent being edited. Without one, a new agent is made. */
  saved?: Agent;
  /** Each key has a draft of its own, which outlives a reload. */
  draftKey: string;
  initial: AgentDraft;
  /** Goes first in the form. */
  children?: ReactNode;
};

export function Editor({ saved, draftKey, initial, children }: Props) {
  const queryClient = useQueryClient();
  const navigate = useNavigate();
  const { draft, setDraft, ...drafting } = useDraft(`agent.${draftKey}`, initial);
  const change = (changes: Partial<AgentDraft>) => setDraft(revise(draft, changes, initial));
  const input = toInput(draft);
  const dropped = describeDropped(draft, initial);

  const save = useMutation({
    async mutationFn() {
      const fault = !isPersonaDraft(draft) && faultOf(draft.rule);
      if (fault) throw new Error(fault);
      const { fault: inVars } = readMapping(draft.vars);
      if (inVars) throw new Error(`Variables: ${inVars}`);
      if (saved) await requireUnchanged(saved);
      return saved
        ? unwrap(api.PATCH("/api/v1/agents/{slug}", { params: { path: { slug: saved.slug } }, body: input }))
        : unwrap(api.POST("/api/v1/agents", { body: input }));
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
    drafting.end();
    await (to ? navigate({ to: "/agents/$slug", params: { slug: to.slug } }) : navigate({ to: "/agents" }));
  }

  /** Another window may have saved the agent since this one last read it. */
  async function requireUnchanged(read: Agent) {
    const now = await queryClient.fetchQuery(agentQuery(read.slug));
    const draftNow = isEditable(now) && agentDraftOf(now);
    if (identityOf(now) !== identityOf(read) || JSON.stringify(draftNow) !== JSON.stringify(initial))
      throw new Error(`Nothing was saved, because ${read.name} was changed elsewhere. Look it over first.`);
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
        <DraftNotice
          {...drafting}
          outdated={drafting.outdated && !save.isPending}
          bringBack={() => {
            save.reset();
            drafting.bringBack();
          }}
        />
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
                    options={FORMS}
                    value={formOf(draft)}
                    onChange={(form) => change({ kind: form })}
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
              {isPersonaDraft(draft) ? (
                <PersonaFields draft={draft} change={change} />
              ) : (
                <PolicyFields
                  rule={draft.rule}
                  change={(changes) => change({ rule: { ...draft.rule, ...changes } })}
                />
              )}
              <VarsField draft={draft} change={change} />
              {hasVars(draft) && hasPersona(input) && needsTemplate(input) && (
                <Notice>Its role, goal or backstory is empty. {NEEDS_TEMPLATE}</Notice>
              )}
              {dropped && <Notice>{dropped}</Notice>}
              <FaultNotice of={save.error} />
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
          {isPersonaDraft(draft) ? (
            <PromptCard agent={toPreview(draft)} />
          ) : (
            <PolicyPreview rule={draft.rule} />
          )}
        </div>
      </Acting>
    </>
  );
}
