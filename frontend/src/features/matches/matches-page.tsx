import { useQuery } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { Search, Swords, X } from "lucide-react";
import { agentsQuery } from "@/api/agents";
import { matchesQuery } from "@/api/matches";
import { STATUSES } from "@/api/status";
import { AgentSelect } from "@/components/roster/agent-select";
import { MatchTable } from "@/components/runs/match-table";
import { Acting } from "@/components/ui/acting";
import { Button, buttonStyle } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { PageHeader } from "@/components/ui/page-header";
import { Pager } from "@/components/ui/pager";
import { Select } from "@/components/ui/select";
import { Empty, Loaded } from "@/components/ui/states";
import { plural, words } from "@/lib/format";
import { oneOf } from "@/lib/search";

const PAGE_SIZE = 20;
const route = getRouteApi("/matches");

export function MatchesPage() {
  const { page = 1, agent, status, experiment, single, cell } = route.useSearch();
  const navigate = route.useNavigate();
  const agents = useQuery(agentsQuery).data ?? [];
  const cells = cell === undefined ? undefined : [cell].flat();
  const filter = { agent, status: status && [status], experiment, single, cell: cells };
  const matches = useQuery(matchesQuery({ ...filter, limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE }));
  const narrowed = Object.values(filter).some((value) => value !== undefined);
  const change = (changes: ReturnType<typeof route.useSearch>) =>
    navigate({ search: (search) => ({ ...search, page: undefined, ...changes }) });

  return (
    <>
      <PageHeader
        title="Matches"
        parent={
          experiment !== undefined && (
            <Link to="/experiments/$id" params={{ id: String(experiment) }}>
              ← Experiment {experiment}
            </Link>
          )
        }
        description="Every match, newest first. A trace runs high and blue for C, low and orange for D."
        actions={
          <Acting>
            <Link to="/" className={buttonStyle("primary")}>
              <Swords />
              New match
            </Link>
          </Acting>
        }
      />
      <div className="flex flex-wrap items-center gap-2">
        <AgentSelect
          aria-label="Agent"
          agents={agents}
          value={agent ?? ""}
          onChange={(slug) => change({ agent: slug || undefined })}
          className="w-40 max-sm:grow sm:w-52"
        >
          <option value="">All agents</option>
          {agent && !agents.some(({ slug }) => slug === agent) && <option>{agent}</option>}
        </AgentSelect>
        <Select
          aria-label="Status"
          value={status ?? ""}
          onChange={(value) => change({ status: oneOf(value, STATUSES) })}
          className="w-40 max-sm:grow"
        >
          <option value="">Any status</option>
          {STATUSES.map((each) => (
            <option key={each} value={each}>
              {words(each)}
            </option>
          ))}
        </Select>
        {experiment === undefined ? (
          <Select
            aria-label="Part of an experiment"
            value={String(single ?? "")}
            onChange={(value) => change({ single: value ? value === "true" : undefined })}
            className="w-48 max-sm:grow"
          >
            <option value="">Played anywhere</option>
            <option value="true">Single matches</option>
            <option value="false">In experiments</option>
          </Select>
        ) : (
          <Chip label={`Experiment ${experiment}`} onRemove={() => change({ experiment: undefined })} />
        )}
        {cells && (
          <Chip
            label={cells.length === 1 ? `Cell ${cells[0]}` : plural(cells.length, "cell")}
            onRemove={() => change({ cell: undefined })}
          />
        )}
        <output className="ml-auto text-muted text-xs">
          {matches.data && plural(matches.data.total, "match", "matches")}
        </output>
      </div>
      <Card flush>
        <Loaded query={matches}>
          {({ items, total }) =>
            total > 0 ? (
              <>
                {items.length > 0 && <MatchTable label="Matches" matches={items} />}
                <Pager page={page} size={PAGE_SIZE} total={total} onChange={(page) => change({ page })} />
              </>
            ) : narrowed ? (
              <Empty
                title="No match fits"
                icon={Search}
                action={<Button onClick={() => navigate({ search: {} })}>Show all matches</Button>}
              >
                Change the filters, or clear them.
              </Empty>
            ) : (
              <Empty title="No matches yet" icon={Swords}>
                <Acting otherwise="They appear here as they start.">
                  Choose New match, pick two agents and press Play.
                </Acting>
              </Empty>
            )
          }
        </Loaded>
      </Card>
    </>
  );
}

function Chip({ label, onRemove }: { label: string; onRemove: () => void }) {
  return (
    <Button aria-label={`Remove the filter ${label}`} onClick={onRemove}>
      {label}
      <X />
    </Button>
  );
}
