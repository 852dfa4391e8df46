import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Swords } from "lucide-react";
import { definesRule, hasPersona, isOwn } from "@/api/agents";
import { api, type Schemas, unwrap } from "@/api/client";
import { matchesQuery } from "@/api/matches";
import type { Agent } from "@/api/types";
import { levelLabel } from "@/components/results/levels";
import { MetricLabel } from "@/components/results/metric-label";
import { MatchTable } from "@/components/runs/match-table";
import { Acting } from "@/components/ui/acting";
import { buttonStyle } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Fact, Facts } from "@/components/ui/facts";
import { Empty, Loaded } from "@/components/ui/states";
import { Table, Td, Th } from "@/components/ui/table";
import { fixed, number, percent, plural, shortHash, words } from "@/lib/format";

type Earlier = Schemas["EarlierRecord"];

/** How the agent has done as it is defined today, and apart from that how its earlier versions did. */
export function AgentRecord({ agent }: { agent: Agent }) {
  const { slug } = agent;
  const matches = useQuery(matchesQuery({ agent: slug, imported: false, limit: 5 }));
  const record = useQuery({
    queryKey: ["agents", slug, "record", agent],
    queryFn: () => unwrap(api.GET("/api/v1/agents/{slug}/record", { params: { path: { slug } } })),
  });
  const earlier = record.data?.earlier_versions ?? [];
  const all = (
    <Link to="/matches" search={{ agent: slug }} className={buttonStyle("ghost", "sm")}>
      All its matches
    </Link>
  );
  return (
    <>
      <Card flush title="Record" description={record.data && coverOf(record.data)} actions={all}>
        <Loaded query={record}>
          {({ matches, wins, draws, losses, payoff, cooperation }) =>
            matches > 0 && (
              <div className="mb-1 border-b px-4 pt-1 pb-4 [&_dd]:font-semibold [&_dd]:text-xl">
                <Facts>
                  <Fact label={<MetricLabel name="cooperation" />}>{percent(cooperation)}</Fact>
                  <Fact label={<MetricLabel name="payoff" />}>{fixed(payoff)}</Fact>
                  <Fact label="Won">{number(wins)}</Fact>
                  <Fact label="Drawn">{number(draws)}</Fact>
                  <Fact label="Lost">{number(losses)}</Fact>
                </Facts>
              </div>
            )
          }
        </Loaded>
        {earlier.length > 0 && <p className="px-4 py-2 text-muted text-xs">Latest matches, of any version</p>}
        <Loaded query={matches}>
          {({ items }) =>
            items.length > 0 ? (
              <MatchTable label="Its latest matches" matches={items} />
            ) : (
              <Empty title="It has not played yet" icon={Swords}>
                <Acting otherwise="Its matches will be listed here.">
                  Press Play to give it an opponent.
                </Acting>
              </Empty>
            )
          }
        </Loaded>
      </Card>
      {earlier.length > 0 && <EarlierVersions present={agent} versions={earlier} />}
    </>
  );
}

function coverOf({ matches, total_matches, simulated_matches, earlier_versions }: Schemas["AgentRecord"]) {
  const edited = earlier_versions.length > 0;
  if (matches === 0) return edited && "This version has not completed a match yet.";
  return [
    `Over ${edited ? "this version’s" : "its"} ${matches < total_matches ? "latest " : ""}`,
    plural(matches, "completed match", "completed matches"),
    simulated_matches > 0 ? `, ${number(simulated_matches)} simulated` : "",
    ", whatever the opponent and the game.",
  ].join("");
}

const PERSONA_FIELDS = [
  "role",
  "goal",
  "backstory",
  "system_prompt_override",
  "persona_type",
  "llm",
  "temperature",
] as const;

/** A policy's rule, a function's hash, or the fields in which a persona differed. */
function describeVersion({ agent, rule_text }: Earlier, present: Agent): string {
  if (isOwn(agent) && agent.source_hash) return `Code with the hash ${shortHash(agent.source_hash)}`;
  if (!hasPersona(agent) || !hasPersona(present)) return rule_text ?? agent.name;
  return PERSONA_FIELDS.filter((name) => levelLabel(agent[name]) !== levelLabel(present[name]))
    .map((name) => `${name === "llm" ? "Model" : words(name)}: ${levelLabel(agent[name])}`)
    .join(" · ");
}

function EarlierVersions({ present, versions }: { present: Agent; versions: Earlier[] }) {
  return (
    <Card flush title="Earlier versions" description="How it did before it was edited, newest first.">
      <Table label="Earlier versions">
        <thead>
          <tr>
            <Th>{definesRule(present) ? "Rule" : "What was different"}</Th>
            <Th numeric>Matches</Th>
            <Th numeric>
              <MetricLabel name="cooperation" />
            </Th>
            <Th numeric>
              <MetricLabel name="payoff" />
            </Th>
            <Th numeric>Won</Th>
            <Th numeric>Drawn</Th>
            <Th numeric>Lost</Th>
          </tr>
        </thead>
        <tbody>
          {[...versions.entries()].map(([position, version]) => (
            <tr key={position}>
              <Td>
                <p className="wrap-anywhere line-clamp-3 min-w-44 max-w-xl whitespace-normal">
                  {describeVersion(version, present)}
                </p>
              </Td>
              <Td numeric>
                {number(version.matches)}
                {version.simulated_matches > 0 && ` (${number(version.simulated_matches)} simulated)`}
              </Td>
              <Td numeric>{percent(version.cooperation)}</Td>
              <Td numeric>{fixed(version.payoff)}</Td>
              <Td numeric>{number(version.wins)}</Td>
              <Td numeric>{number(version.draws)}</Td>
              <Td numeric>{number(version.losses)}</Td>
            </tr>
          ))}
        </tbody>
      </Table>
    </Card>
  );
}
