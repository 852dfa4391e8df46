import { useQuery } from "@tanstack/react-query";
import { api, byId, unwrap } from "@/api/client";
import { policiesQuery } from "@/api/policies";
import type { Match, Seat } from "@/api/types";
import { MetricLabel, TRAITS } from "@/components/results/metric-label";
import { Fact, Facts } from "@/components/ui/facts";
import { Loaded } from "@/components/ui/states";
import { number, percent, plural } from "@/lib/format";

const either = new Intl.ListFormat("en", { type: "disjunction" });

/** How a person played, once their match is over. */
export function OwnProfile({ match, seat }: { match: Match; seat: Seat }) {
  const policies = useQuery(policiesQuery).data;
  const profile = useQuery({
    queryKey: ["match-profile", match.id, match.rounds_played],
    queryFn: () => unwrap(api.GET("/api/v1/matches/{id}/profile", byId(match.id))),
  });
  return (
    <Loaded query={profile}>
      {({ [seat]: { rounds, first_round, nearest, strategies, metrics } }) =>
        rounds > 0 && strategies[0] ? (
          <div className="flex flex-col gap-3 px-4 pb-4 leading-normal">
            <div>
              <p className="font-semibold text-[1.3em] tracking-tight">
                Nearest strategy: {either.format(nearest)}
              </p>
              <p className="text-muted">
                {nearest.length > 1
                  ? "They fit your moves equally well."
                  : policies?.find(({ name }) => name === nearest[0])?.rule_text}{" "}
                Agreement with your moves: {percent(strategies[0].agreement)} over {plural(rounds, "round")}
                {first_round > 1 && `, from round ${number(first_round)}, where you took the seat`}.
                {match.game.noise > 0 && " These are the moves that you chose, before noise."}
              </p>
            </div>
            <Facts>
              {["cooperation", ...TRAITS].map((name) => (
                <Fact key={name} label={<MetricLabel name={name} />}>
                  {name === "nice" ? (metrics[name] ? "Yes" : "No") : percent(metrics[name])}
                </Fact>
              ))}
            </Facts>
          </div>
        ) : (
          <p className="m-auto px-4 pb-4 text-muted">You made no move.</p>
        )
      }
    </Loaded>
  );
}
