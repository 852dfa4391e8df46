import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { GradeBadge } from "./grade-badge";
import { probeQuery } from "./runs";

/** Leads from a distilled policy to its probe, with the probe's grade. */
export function FidelityLink({ probeId }: { probeId: number }) {
  const probe = useQuery(probeQuery(probeId)).data;
  return (
    <>
      <Link to="/probes/$id" params={{ id: String(probeId) }} className="link">
        See how faithful it is
      </Link>{" "}
      {probe && <GradeBadge probe={probe} />}
    </>
  );
}
