import { useQuery } from "@tanstack/react-query";
import { getRouteApi } from "@tanstack/react-router";
import { agentQuery, agentsQuery, identityOf } from "@/api/agents";
import { AgentSelect } from "@/components/roster/agent-select";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Loaded, LoadedPage } from "@/components/ui/states";
import { agentDraftOf, BLANK, isEditable } from "./agent-draft";
import { Editor } from "./editor";

const newRoute = getRouteApi("/new-agent");
const editRoute = getRouteApi("/agents/$slug/edit");

export function NewAgentPage() {
  const { from } = newRoute.useSearch();
  const navigate = newRoute.useNavigate();
  const agents = useQuery(agentsQuery);
  return (
    <Loaded query={agents}>
      {(roster) => {
        const editable = roster.filter(isEditable);
        const source = editable.find((agent) => agent.slug === from);
        const initial = source ? { ...agentDraftOf(source), name: `${source.name} copy` } : BLANK;
        return (
          <Editor draftKey={`new.${source ? identityOf(source) : ""}`} initial={initial}>
            <Field label="Start from">
              <AgentSelect
                agents={editable}
                value={source?.slug ?? ""}
                onChange={(slug) => navigate({ search: { from: slug || undefined }, replace: true })}
              >
                <option value="">A blank page</option>
              </AgentSelect>
            </Field>
          </Editor>
        );
      }}
    </Loaded>
  );
}

export function EditAgentPage() {
  const agent = useQuery(agentQuery(editRoute.useParams().slug));
  return (
    <LoadedPage title="Agent" list="/agents" query={agent}>
      {(saved) =>
        isEditable(saved) ? (
          <Editor saved={saved} draftKey={`edit.${identityOf(saved)}`} initial={agentDraftOf(saved)} />
        ) : (
          <Notice>Only a persona or a policy can be edited here.</Notice>
        )
      }
    </LoadedPage>
  );
}
