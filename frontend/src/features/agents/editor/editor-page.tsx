import { useQuery } from "@tanstack/react-query";
import { getRouteApi } from "@tanstack/react-router";
import { agentQuery, agentsQuery } from "@/api/agents";
import { AgentSelect } from "@/components/game/agent-select";
import { Field } from "@/components/ui/field";
import { Loaded, LoadedPage } from "@/components/ui/states";
import { BLANK, draftOf } from "./draft";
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
        const source = roster.find((agent) => agent.slug === from);
        const initial = source ? { ...draftOf(source), name: `${source.name} copy` } : BLANK;
        return (
          <Editor draftKey={`new.${source?.slug ?? ""}`} initial={initial}>
            <Field label="Start from">
              <AgentSelect
                agents={roster}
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
      {(saved) => <Editor saved={saved} draftKey={`edit.${saved.slug}`} initial={draftOf(saved)} />}
    </LoadedPage>
  );
}
