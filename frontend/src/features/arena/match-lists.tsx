import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Swords } from "lucide-react";
import { matchesQuery } from "@/api/matches";
import { MatchTable } from "@/components/game/match-table";
import { buttonStyle } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Empty, Loaded } from "@/components/ui/states";
import { number } from "@/lib/format";

export function LiveMatches() {
  const live = useQuery({ ...matchesQuery({ status: ["running"], limit: 4 }), refetchInterval: 2000 }).data;
  if (!live?.items.length) return null;
  const all = (
    <Link to="/matches" search={{ status: "running" }} className={buttonStyle("ghost", "sm")}>
      All {number(live.total)} running
    </Link>
  );
  return (
    <Card flush title="Live now" actions={live.total > live.items.length && all} className="overflow-hidden">
      <MatchTable label="Running matches" matches={live.items} />
    </Card>
  );
}

export function RecentMatches() {
  const recent = useQuery(matchesQuery({ limit: 6 }));
  const all = (
    <Link to="/matches" className={buttonStyle("ghost", "sm")}>
      All matches
    </Link>
  );
  return (
    <Card flush title="Recent matches" actions={all} className="overflow-hidden">
      <Loaded query={recent}>
        {({ items }) =>
          items.length > 0 ? (
            <MatchTable label="Recent matches" matches={items} />
          ) : (
            <Empty title="No matches yet" icon={Swords}>
              Press Play to start the first one.
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
