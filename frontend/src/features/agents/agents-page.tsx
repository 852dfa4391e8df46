import { useQuery } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { BookOpen, Download, FileUp, Plus, Search } from "lucide-react";
import { useState } from "react";
import { agentsQuery, definesRule, hasPersona } from "@/api/agents";
import { groupAgents } from "@/api/kinds";
import type { Agent } from "@/api/types";
import { NoAgents } from "@/components/roster/no-agents";
import { Acting } from "@/components/ui/acting";
import { Button, buttonStyle } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Input } from "@/components/ui/field";
import { PageHeader } from "@/components/ui/page-header";
import { Empty, Loaded } from "@/components/ui/states";
import { useCanAct } from "@/hooks/use-session";
import { number } from "@/lib/format";
import { AgentCard } from "./agent-card";
import { ImportDialog } from "./import-dialog";

const CARDS_AT_ONCE = 40;
const route = getRouteApi("/agents");

function fits(agent: Agent, query: string): boolean {
  const persona = hasPersona(agent) ? [agent.role, agent.goal, agent.backstory, agent.analog] : [];
  const policy = definesRule(agent) ? agent.policy : "";
  const text = [agent.name, agent.slug, agent.rule_text, ...persona, policy].join(" ").toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

export function AgentsPage() {
  const { q, importing } = route.useSearch();
  const navigate = route.useNavigate();
  const canAct = useCanAct();
  const agents = useQuery(agentsQuery);
  // The box keeps its own text: the URL follows a moment later, which would move the caret.
  const [query, setQuery] = useState(q ?? "");
  const [dropped, setDropped] = useState<File[]>([]);

  function search(text: string) {
    setQuery(text);
    navigate({ search: { q: text || undefined }, replace: true, resetScroll: false });
  }
  function setImporting(open: boolean, files: File[] = []) {
    setDropped(files);
    navigate({ search: { q, importing: open || undefined }, replace: true, resetScroll: false });
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: a shortcut for the Import button
    <div
      className="flex flex-col gap-4"
      onDragOver={(event) => event.dataTransfer.types.includes("Files") && event.preventDefault()}
      onDrop={(event) => {
        if (event.dataTransfer.files.length === 0) return;
        event.preventDefault();
        if (!importing) setImporting(true, [...event.dataTransfer.files]);
      }}
    >
      <PageHeader
        title="Agents"
        description={`Everyone who can play.${canAct ? " Drop a YAML file on this page to add more." : ""}`}
        actions={
          <>
            <Link to="/library" className={buttonStyle()}>
              <BookOpen />
              Library
            </Link>
            <Acting>
              <Button icon={FileUp} onClick={() => setImporting(true)}>
                Import
              </Button>
            </Acting>
            <a href="/api/v1/agents/export" download="agents.yaml" className={buttonStyle()}>
              <Download />
              Export all
            </a>
            <Acting>
              <Link to="/new-agent" className={buttonStyle("primary")}>
                <Plus />
                New agent
              </Link>
            </Acting>
          </>
        }
      />
      <div className="relative sm:max-w-xs">
        <Search className="pointer-events-none absolute top-2.5 left-2.5 size-4 text-muted" />
        <Input
          type="search"
          aria-label="Search agents"
          placeholder="Search names, rules and backstories"
          className="pl-8"
          value={query}
          onChange={({ target }) => search(target.value)}
        />
      </div>
      <Loaded query={agents}>
        {(roster) => {
          const groups = groupAgents(roster.filter((agent) => fits(agent, query)));
          if (groups.length > 0) return groups.map((group) => <Group key={group.title} {...group} />);
          return (
            <Card>
              {query ? (
                <Empty
                  title="No agent fits"
                  icon={Search}
                  action={<Button onClick={() => search("")}>Clear the search</Button>}
                >
                  Try fewer or other words.
                </Empty>
              ) : (
                <NoAgents />
              )}
            </Card>
          );
        }}
      </Loaded>
      {importing && canAct && <ImportDialog dropped={dropped} onClose={() => setImporting(false)} />}
    </div>
  );
}

function Group({ title, about, agents }: ReturnType<typeof groupAgents>[number]) {
  const [most, setMost] = useState(CARDS_AT_ONCE);
  return (
    <section className="mt-2 flex flex-col gap-3">
      <div className="flex flex-wrap items-baseline gap-x-3">
        <h2 className="font-semibold text-base tracking-tight">
          {title} <span className="font-normal text-muted tabular-nums">{number(agents.length)}</span>
        </h2>
        <p className="text-muted">{about}</p>
      </div>
      <ul className="grid grid-cols-[repeat(auto-fill,minmax(14rem,1fr))] gap-3">
        {agents.slice(0, most).map((agent) => (
          <AgentCard key={agent.slug} agent={agent} />
        ))}
      </ul>
      {agents.length > most && (
        <Button className="self-center" onClick={() => setMost(most + CARDS_AT_ONCE)}>
          Show more
        </Button>
      )}
    </section>
  );
}
