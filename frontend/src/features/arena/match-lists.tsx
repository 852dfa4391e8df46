import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Swords } from "lucide-react";
import { matchesQuery } from "@/api/matches";
import { isActive, STATUSES, type Status } from "@/api/status";
import { MatchTable } from "@/components/runs/match-table";
import { Acting } from "@/components/ui/acting";
import { buttonStyle } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Empty, Loaded } from "@/components/ui/states";
import { number } from "@/lib/format";

const STOPPED = STATUSES.filter((status) => !isActive(status));

type ActiveProps = { title: string; statuses: Status[]; limit: number };

function ActiveMatches({ title, statuses, limit }: ActiveProps) {
  const active = useQuery({ ...matchesQuery({ status: statuses, limit }), refetchInterval: 2000 }).data;
  if (!active?.items.length) return null;
  const search = statuses.length === 1 ? { status: statuses[0] } : {};
  const all = (
    <Link to="/matches" search={search} className={buttonStyle("ghost", "sm")}>
      {number(active.total - active.items.length)} more
    </Link>
  );
  return (
    <Card flush title={title} actions={active.total > active.items.length && all}>
      <MatchTable label={title} matches={active.items} />
    </Card>
  );
}

/** A person's match waits for ever if they leave, so those that wait are listed apart. */
export function LiveMatches() {
  return (
    <>
      <ActiveMatches title="Live now" statuses={["running", "queued"]} limit={4} />
      <ActiveMatches title="Waiting for a person" statuses={["waiting"]} limit={2} />
    </>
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
