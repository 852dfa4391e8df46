import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import type { paths } from "@/api/schema.gen";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/lib/format";
import { describeWait, isSlow } from "./waits";

type Props = {
  route: Extract<keyof paths, `${string}/pending-calls`>;
  id: number;
  /** Whether the work is being played. Nothing is asked or shown otherwise. */
  active: boolean;
};

/** Says which try a slow or failing model is on, and how long it has taken. Prompt answers show nothing. */
export function PendingCalls({ route, id, active }: Props) {
  const { data } = useQuery({
    queryKey: ["pending-calls", route, id],
    queryFn: () => unwrap(api.GET(route, { params: { path: { id } } })),
    enabled: active,
    refetchInterval: 2000,
    gcTime: 0,
  });
  const [longest, ...others] = (active && data?.items.filter(isSlow)) || [];
  if (!longest) return null;
  const place = route.includes("/matches/")
    ? ` in round ${longest.round}`
    : route.includes("/experiments/")
      ? ` in round ${longest.round} of match ${longest.owner_id}`
      : "";
  return (
    <Notice tone={longest.error ? "caution" : "neutral"}>
      <span className="tabular-nums">{describeWait(longest, place)}</span>
      {others.length > 0 && ` ${plural(others.length, "other call is", "other calls are")} waiting too.`}
    </Notice>
  );
}
