import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Swords } from "lucide-react";
import { matchesQuery } from "@/api/matches";
import { isActive, STATUSES } from "@/api/status";
import { MatchTable } from "@/components/game/match-table";
import { Acting } from "@/components/ui/acting";
import { buttonStyle } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Empty, Loaded } from "@/components/ui/states";
import { number } from "@/lib/format";

const STOPPED = STATUSES.filter((status) => !isActive(status));

export function LiveMatches() {
  const live = useQuery({
    ...matchesQuery({ status: STATUSES.filter(isActive), limit: 4 }),
    refetchInterval: 2000,
  }).data;
  if (!live?.items.length) return null;
  const all = (
    <Link to="/matches" className={buttonStyle("ghost", "sm")}>
      {number(live.total - live.items.length)} more
    </Link>
  );
  return (
    <Card flush title="Live now" actions={live.total > live.items.length && all}>
      <MatchTable label="Running matches" matches={live.items} />
    </Card>
  );
}

export function RecentMatches() {
  const recent = useQuery({
    ...matchesQuery({ status: STOPPED, single: true, limit: 6 }),
    refetchInterval: 3000,
  });
  const all = (
    <Link to="/matches" className={buttonStyle("ghost", "sm")}>
      All matches
    </Link>
  );
  return (
    <Card flush title="Recent matches" description="Outside experiments." actions={all}>
      <Loaded query={recent}>
        {({ items }) =>
          items.length > 0 ? (
            <MatchTable label="Recent matches" matches={items} />
          ) : (
            <Empty title="No match has finished yet" icon={Swords}>
              <Acting otherwise="They appear here as they end.">Press Play to start one.</Acting>
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
