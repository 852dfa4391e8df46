import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { versionsQuery } from "@/api/matches";
import { ownAgentsOf, useOwnAgents } from "@/api/own-agents";
import { type Match, SEATS } from "@/api/types";
import { UsageFacts } from "@/components/calls/usage-facts";
import { describePayoffs, describeWording } from "@/components/game-settings/describe";
import { isSymmetric } from "@/components/game-settings/payoffs";
import { levelLabel } from "@/components/results/levels";
import { Card } from "@/components/ui/card";
import { Fact, Facts } from "@/components/ui/facts";
import { Term } from "@/components/ui/tooltip";
import { number, percent, plural, words } from "@/lib/format";
import { PREDICTION_FACTORS } from "./prediction";
import { agentNameOf, agentSlugOf } from "./seats";

export function MatchDetails({ match }: { match: Match }) {
  const { game, players, experiment } = match;
  const versions = useQuery(versionsQuery(match.id)).data;
  const { absent } = useOwnAgents(ownAgentsOf(match));
  const symmetric = isSymmetric(game);
  return (
    <div className="flex flex-col gap-4">
      <Card title="Tokens and cost">
        <Facts>
          <UsageFacts usage={match.usage} />
        </Facts>
      </Card>
      <Card title="Set-up" className="grow">
        <Facts>
          {SEATS.map((seat) => {
            const { slug, model } = players[seat];
            const name = agentNameOf(players[seat]);
            const version = absent.includes(slug) ? null : versions?.[seat];
            return (
              <Fact key={seat} label={`Seat ${seat.toUpperCase()}`}>
                {version ? (
                  <Link to="/agents/$slug" params={{ slug: agentSlugOf(players[seat]) }} className="link">
                    {name}
                  </Link>
                ) : (
                  name
                )}
                {version === "earlier" && (
                  <span className="block font-normal text-muted text-xs">Edited since this match</span>
                )}
                {absent.includes(slug) && (
                  <span className="block font-normal text-muted text-xs">
                    Not on this server, so it cannot play again here
                  </span>
                )}
                {model && (
                  <span className="block font-normal text-muted text-xs">
                    {model.model}, asked for temperature {number(model.temperature)}
                  </span>
                )}
              </Fact>
            );
          })}
          {match.game_kind && <Fact label="Kind of game">{match.game_kind}</Fact>}
          {SEATS.slice(0, symmetric ? 1 : 2).map((seat) => (
            <Fact
              key={seat}
              label={
                <Term explanation="Temptation, reward, punishment and sucker’s payoff, from the seat’s own side.">
                  {symmetric ? "Payoffs" : `Payoffs of ${seat.toUpperCase()}`}
                </Term>
              }
            >
              {describePayoffs(game, seat)}
            </Fact>
          ))}
          <Fact label="Length">
            {game.stop_probability > 0
              ? `${percent(game.stop_probability, 1)} chance to stop`
              : plural(game.rounds, "round")}
          </Fact>
          <Fact label="Noise">{game.noise > 0 ? percent(game.noise, 1) : "None"}</Fact>
          <Fact label="History window">{plural(game.window, "round")}</Fact>
          {describeWording(game).length > 0 && (
            <Fact label="Treatments">{describeWording(game).join(", ")}</Fact>
          )}
          <Fact label="Seed">{match.seed ?? (match.origin ? "–" : "Hidden until the end")}</Fact>
          {experiment !== null && (
            <Fact label="Experiment">
              <Link to="/experiments/$id" params={{ id: String(experiment) }} className="link">
                #{experiment}, replicate {match.replicate}
              </Link>
            </Fact>
          )}
          {Object.entries(match.factors)
            .filter(([name]) => !PREDICTION_FACTORS.includes(name))
            .map(([name, level]) => (
              <Fact key={name} label={`Factor: ${words(name).toLowerCase()}`}>
                {levelLabel(level)}
              </Fact>
            ))}
        </Facts>
      </Card>
    </div>
  );
}
