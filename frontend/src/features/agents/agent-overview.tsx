import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { ScanSearch, Swords } from "lucide-react";
import { ownModel } from "@/api/agents";
import { api, unwrap } from "@/api/client";
import { matchesQuery } from "@/api/matches";
import type { Agent, Persona } from "@/api/types";
import { MatchTable } from "@/components/game/match-table";
import { MetricLabel } from "@/components/game/metric-label";
import { RuleView } from "@/components/game/state-diagram";
import { Acting } from "@/components/ui/acting";
import { buttonStyle } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Fact, Facts } from "@/components/ui/facts";
import { Empty, Loaded } from "@/components/ui/states";
import { TextBlock } from "@/components/ui/text-block";
import { fixed, number, percent, plural, words } from "@/lib/format";
import { AgentCurves } from "./agent-curves";
import { draftOf } from "./editor/draft";

export function AgentOverview({ agent }: { agent: Agent }) {
  return (
    <>
      <div className={`grid grid-cols-1 gap-4 ${agent.kind === "llm" ? "lg:grid-cols-2" : ""}`}>
        {agent.kind === "llm" && <Character agent={agent} />}
        <Card
          title="Rule"
          description={
            agent.kind === "llm" &&
            agent.rule &&
            "A simulation plays this, and a model’s adherence is measured against it."
          }
        >
          {agent.rule ? (
            <>
              <p className="wrap-anywhere">{agent.rule_text}</p>
              <RuleView machine={agent.rule} />
              {agent.kind === "policy" && agent.source && (
                <p className="wrap-anywhere text-muted text-xs">Source: {agent.source}</p>
              )}
            </>
          ) : (
            <Empty title="A custom persona has no set rule" icon={ScanSearch}>
              Only a model can play it.{" "}
              <Link
                to="/agents/$slug"
                params={{ slug: agent.slug }}
                search={{ tab: "probes" }}
                className="link"
              >
                A probe
              </Link>{" "}
              finds the rule that the model follows. To simulate it, give it a persona type.
            </Empty>
          )}
        </Card>
      </div>
      <RecordCard slug={agent.slug} />
      <AgentCurves agent={agent} />
    </>
  );
}

function Character({ agent }: { agent: Persona }) {
  return (
    <Card title="Character">
      <dl className="flex flex-col gap-3">
        {(["role", "goal", "backstory"] as const).map((field) => (
          <div key={field}>
            <dt className="text-muted text-xs">{words(field)}</dt>
            <dd className="wrap-anywhere mt-0.5 whitespace-pre-line leading-relaxed ">{agent[field]}</dd>
          </div>
        ))}
      </dl>
      {agent.system_prompt_override && (
        <TextBlock label="Sent instead, as the system prompt" text={agent.system_prompt_override} />
      )}
      <div className="mt-auto border-t pt-3">
        <Facts>
          <Fact label="Model">{ownModel(agent) ?? "The default"}</Fact>
          <Fact label="Temperature">{number(draftOf(agent).temperature)}</Fact>
          <Fact label="Persona type">{words(agent.persona_type)}</Fact>
          {agent.analog && <Fact label="Closest classic">{agent.analog}</Fact>}
        </Facts>
      </div>
    </Card>
  );
}

function RecordCard({ slug }: { slug: string }) {
  const matches = useQuery(matchesQuery({ agent: slug, imported: false, limit: 5 }));
  const record = useQuery({
    queryKey: ["agents", slug, "record"],
    queryFn: () => unwrap(api.GET("/api/v1/agents/{slug}/record", { params: { path: { slug } } })),
  });
  const { data } = record;
  const covered =
    data &&
    data.matches > 0 &&
    [
      `Over its ${data.matches < data.total_matches ? "latest " : ""}${plural(data.matches, "completed match", "completed matches")}`,
      data.simulated_matches > 0 ? `, ${number(data.simulated_matches)} simulated` : "",
      ", whatever the opponent and the game.",
    ].join("");
  const all = (
    <Link to="/matches" search={{ agent: slug }} className={buttonStyle("ghost", "sm")}>
      All its matches
    </Link>
  );
  return (
    <Card flush title="Record" description={covered} actions={all}>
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
      <Loaded query={matches}>
        {({ items }) =>
          items.length > 0 ? (
            <MatchTable label="Its latest matches" matches={items} />
          ) : (
            <Empty title="It has not played yet" icon={Swords}>
              <Acting otherwise="Its matches will be listed here.">Press Play to give it an opponent.</Acting>
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
