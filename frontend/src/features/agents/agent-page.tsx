import { useQuery, useQueryClient } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { CopyPlus, Pencil, Play } from "lucide-react";
import { agentQuery } from "@/api/agents";
import { api, unwrap } from "@/api/client";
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
import { GradeBadge } from "./inquiries/grade-badge";
import { InquiryTab } from "./inquiries/inquiry-tab";
import { probeQuery } from "./inquiries/kinds";
import { useOriginProbe } from "./inquiries/use-origin-probe";
import { PromptCard } from "./prompt-card";
import { TestChat } from "./test-chat";

const route = getRouteApi("/agents/$slug");

export function AgentPage() {
  const agent = useQuery(agentQuery(route.useParams().slug));
  return (
    <LoadedPage title="Agent" list="/agents" query={agent}>
      {(found) => <AgentView agent={found} />}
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
    { value: "probes", label: "Probes", content: <InquiryTab key="probes" kind="probes" agent={agent} /> },
    {
      value: "checks",
      label: "Comprehension",
      content: <InquiryTab key="checks" kind="checks" agent={agent} />,
    },
  ];
}

function tabsOf(agent: Agent) {
  return [
    { value: "overview", label: "Overview", content: <AgentOverview agent={agent} /> },
    ...(agent.kind === "llm"
      ? personaTabs(agent)
      : [{ value: "best-response", label: "Best response", content: <BestResponse policy={agent} /> }]),
    { value: "yaml", label: "YAML", content: <AgentYaml slug={agent.slug} /> },
  ];
}

function Faithfulness({ probeId }: { probeId: number }) {
  const probe = useQuery(probeQuery(probeId)).data;
  return (
    <>
      <Link to="/probes/$id" params={{ id: String(probeId) }} className="link">
        See how faithful it is
      </Link>{" "}
      {probe && <GradeBadge probe={probe} />}
    </>
  );
}

function AgentView({ agent }: { agent: Agent }) {
  const { slug, name } = agent;
  const origin = agent.kind === "policy" && agent.origin;
  const { probe } = useOriginProbe(agent);
  const queryClient = useQueryClient();
  const navigate = route.useNavigate();
  const wanted = route.useSearch().tab;
  const tabs = tabsOf(agent);
  const tab = tabs.find(({ value }) => value === wanted) ?? tabs[0];

  async function remove() {
    await unwrap(api.DELETE("/api/v1/agents/{slug}", { params: { path: { slug } } }));
    await queryClient.invalidateQueries({ queryKey: ["agents"], exact: true });
    await navigate({ to: "/agents", search: {} });
    queryClient.removeQueries(agentQuery(slug));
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
        badges={<Badge>{agent.kind === "llm" ? "Persona" : origin ? "Distilled policy" : "Policy"}</Badge>}
        description={
          origin && (
            <>
              A table that imitates {probe?.player.name ?? origin.agent}
              {origin.model && ` on ${origin.model}`}, and calls no model.{" "}
              {probe && <Faithfulness probeId={probe.id} />}
            </>
          )
        }
        actions={
          <Acting>
            <Link to="/" search={{ a: slug }} className={buttonStyle("primary")}>
              <Play />
              Play
            </Link>
            <Link to="/agents/$slug/edit" params={{ slug }} className={buttonStyle()}>
              <Pencil />
              Edit
            </Link>
            <Link to="/new-agent" search={{ from: slug }} className={buttonStyle()}>
              <CopyPlus />
              Duplicate
            </Link>
            <DeleteButton
              what={name}
              consequence="Its past matches stay as they were played."
              onDelete={remove}
            />
          </Acting>
        }
      />
      <Tabs
        label="About this agent"
        tabs={tabs}
        value={tab?.value ?? ""}
        onChange={(value) => navigate({ search: { tab: value }, replace: true, resetScroll: false })}
      >
        {tab?.content}
      </Tabs>
    </>
  );
}
