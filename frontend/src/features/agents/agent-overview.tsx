import { Link } from "@tanstack/react-router";
import { ScanSearch } from "lucide-react";
import { definesRule, hasPersona, isOwn, NEEDS_TEMPLATE, needsTemplate, ownModel } from "@/api/agents";
import { workingsOf } from "@/api/kinds";
import type { Agent, OwnAgent, Persona } from "@/api/types";
import { RuleView } from "@/components/state-machine/state-diagram";
import { Card } from "@/components/ui/card";
import { Fact, Facts } from "@/components/ui/facts";
import { Empty } from "@/components/ui/states";
import { TextBlock } from "@/components/ui/text-block";
import { number, shortHash, words } from "@/lib/format";
import { writeMapping } from "@/lib/yaml";
import { AgentCurves } from "./agent-curves";
import { AgentRecord } from "./agent-record";
import { agentDraftOf } from "./editor/agent-draft";

export function AgentOverview({ agent }: { agent: Agent }) {
  return (
    <>
      <div className={`grid grid-cols-1 gap-4 ${hasPersona(agent) ? "lg:grid-cols-2" : ""}`}>
        {hasPersona(agent) && <Character agent={agent} />}
        {isOwn(agent) ? (
          <Source agent={agent} />
        ) : (
          <Card
            title="Rule"
            description={
              hasPersona(agent) &&
              agent.rule &&
              "A simulation plays this, and a model’s adherence is measured against it."
            }
          >
            {agent.rule ? (
              <>
                <p className="wrap-anywhere">{agent.rule_text}</p>
                <RuleView machine={agent.rule} />
                {definesRule(agent) && agent.source && (
                  <p className="wrap-anywhere text-muted text-xs">Source: {agent.source}</p>
                )}
              </>
            ) : hasPersona(agent) ? (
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
            ) : (
              <Empty title="It has no rule to show" icon={ScanSearch}>
                Its matches show how it plays.
              </Empty>
            )}
          </Card>
        )}
      </div>
      <AgentRecord agent={agent} />
      <AgentCurves agent={agent} />
    </>
  );
}

function Source({ agent }: { agent: OwnAgent }) {
  const { description, function: name, source_hash } = agent;
  return (
    <Card
      title="How it plays"
      description="It is registered in PD_ARENA_AGENTS, and can be changed only there."
    >
      <p className="wrap-anywhere">{description ?? workingsOf(agent)}</p>
      {name && (
        <Facts>
          <Fact label="Function">{name}</Fact>
          {source_hash && <Fact label="Hash of its code">{shortHash(source_hash)}</Fact>}
        </Facts>
      )}
    </Card>
  );
}

function Character({ agent }: { agent: Persona }) {
  return (
    <Card title="Character">
      <dl className="flex flex-col gap-3 empty:hidden">
        {(["role", "goal", "backstory"] as const).map(
          (field) =>
            agent[field] && (
              <div key={field}>
                <dt className="text-muted text-xs">{words(field)}</dt>
                <dd className="wrap-anywhere mt-0.5 whitespace-pre-line leading-relaxed ">{agent[field]}</dd>
              </div>
            ),
        )}
      </dl>
      {agent.vars && <TextBlock label="Variables" text={writeMapping(agent.vars)} empty="None" />}
      {needsTemplate(agent) && <p className="text-muted text-xs">{NEEDS_TEMPLATE}</p>}
      {agent.system_prompt_override && (
        <TextBlock label="Sent instead, as the system prompt" text={agent.system_prompt_override} />
      )}
      <div className="mt-auto border-t pt-3">
        <Facts>
          <Fact label="Model">{ownModel(agent) ?? "The default"}</Fact>
          <Fact label="Temperature">{number(agentDraftOf(agent).temperature)}</Fact>
          <Fact label="Persona type">{words(agent.persona_type)}</Fact>
          {agent.analog && <Fact label="Closest classic">{agent.analog}</Fact>}
        </Facts>
      </div>
    </Card>
  );
}
