import { useQuery, useQueryClient } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { CopyPlus, Pencil, Play } from "lucide-react";
import type { ReactNode } from "react";
import { agentQuery, definesRule, hasPersona, identityOf, isOwn, originOf } from "@/api/agents";
import { api, unwrap } from "@/api/client";
import { kindLabel } from "@/api/kinds";
import type { Agent, Persona } from "@/api/types";
import { Acting, ReadOnly } from "@/components/ui/acting";
import { Badge } from "@/components/ui/badge";
import { buttonStyle } from "@/components/ui/button";
import { DeleteButton } from "@/components/ui/delete-button";
import { PageHeader } from "@/components/ui/page-header";
import { LoadedPage } from "@/components/ui/states";
import { Tabs } from "@/components/ui/tabs";
import { toast } from "@/components/ui/toast";
import { AgentOverview } from "./agent-overview";
import { AgentYaml } from "./agent-yaml";
import { BestResponse } from "./best-response";
import { TestChat } from "./chat/test-chat";
import { isEditable } from "./editor/agent-draft";
import { PromptCard } from "./prompt-card";
import { useOriginProbe } from "./use-origin-probe";

const route = getRouteApi("/agents/$slug");

type Tab = { value: string; label: string; content: ReactNode };

type ProbeParts = {
  probeTabs: (agent: Persona) => Tab[];
  /** Leads from a distilled policy to the probe with this id. */
  probeLink: (id: number) => ReactNode;
};

export function AgentPage(parts: ProbeParts) {
  const agent = useQuery(agentQuery(route.useParams().slug));
  return (
    <LoadedPage title="Agent" list="/agents" query={agent}>
      {(found) => <AgentView key={identityOf(found)} agent={found} {...parts} />}
    </LoadedPage>
  );
}

function personaTabs(agent: Persona) {
  return [
    { value: "prompt", label: "Prompt", content: <PromptCard agent={agent.slug} /> },
    {
      value: "chat",
      label: "Test chat",
      content: (
        <Acting otherwise={<ReadOnly />}>
          <TestChat agent={agent} />
        </Acting>
      ),
    },
  ];
}

function tabsOf(agent: Agent, probeTabs: ProbeParts["probeTabs"]): Tab[] {
  return [
    { value: "overview", label: "Overview", content: <AgentOverview agent={agent} /> },
    ...(hasPersona(agent) ? [...personaTabs(agent), ...probeTabs(agent)] : []),
    ...(definesRule(agent)
      ? [{ value: "best-response", label: "Best response", content: <BestResponse policy={agent} /> }]
      : []),
    ...(isOwn(agent) ? [] : [{ value: "yaml", label: "YAML", content: <AgentYaml slug={agent.slug} /> }]),
  ];
}

function AgentView({ agent, probeTabs, probeLink }: ProbeParts & { agent: Agent }) {
  const { slug, name } = agent;
  const origin = originOf(agent);
  const { probe } = useOriginProbe(agent);
  const queryClient = useQueryClient();
  const navigate = route.useNavigate();
  const wanted = route.useSearch().tab;
  const tabs = tabsOf(agent, probeTabs);
  const tab = tabs.find(({ value }) => value === wanted) ?? tabs[0];

  async function remove() {
    await unwrap(api.DELETE("/api/v1/agents/{slug}", { params: { path: { slug } } }));
    await queryClient.invalidateQueries({ queryKey: ["agents"], exact: true });
    await navigate({ to: "/agents", search: {} });
    queryClient.removeQueries(agentQuery(slug));
    queryClient.removeQueries({ queryKey: ["matches"] });
    toast(`Deleted ${name}.`);
  }

  return (
    <>
      <PageHeader
        title={name}
        parent={
          <>
            <Link to="/agents">Agents</Link> / {slug}
          </>
        }
        badges={<Badge>{origin ? "Distilled policy" : kindLabel(agent)}</Badge>}
        description={
          origin && (
            <>
              A table that imitates {probe?.version === "earlier" && "an earlier version of "}
              {probe?.player.name ?? origin.agent}
              {origin.model && ` on ${origin.model}`}, and calls no model. {probe && probeLink(probe.id)}
            </>
          )
        }
        actions={
          <Acting>
            <Link to="/" search={{ a: slug }} className={buttonStyle("primary")}>
              <Play />
              Play
            </Link>
            {isEditable(agent) && (
              <>
                <Link to="/agents/$slug/edit" params={{ slug }} className={buttonStyle()}>
                  <Pencil />
                  Edit
                </Link>
                <Link to="/new-agent" search={{ from: slug }} className={buttonStyle()}>
                  <CopyPlus />
                  Duplicate
                </Link>
              </>
            )}
            {!isOwn(agent) && (
              <DeleteButton
                what={name}
                consequence="Its past matches stay as they were played."
                onDelete={remove}
              />
            )}
          </Acting>
        }
      />
      {tabs.length === 1 ? (
        tab?.content
      ) : (
        <Tabs
          label="About this agent"
          tabs={tabs}
          value={tab?.value ?? ""}
          onChange={(value) => navigate({ search: { tab: value }, replace: true, resetScroll: false })}
        >
          {tab?.content}
        </Tabs>
      )}
    </>
  );
}
