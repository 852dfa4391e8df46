import type { Schemas } from "@/api/client";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { number } from "@/lib/format";

const CAUSES = { reader: "Another reader", version: "Another version" };

function placeOf({ match, probe, round, seat, call }: Schemas["Discrepancy"]) {
  const parts = {
    match,
    probe,
    [probe === null ? "round" : "question"]: round,
    seat: seat?.toUpperCase() ?? null,
    call,
  };
  return Object.entries(parts)
    .flatMap(([name, value]) => (value === null ? [] : `${name} ${value}`))
    .join(", ");
}

export function Differences({ found: { differences, total } }: { found: Schemas["Verification"] }) {
  const cut = total > differences.length;
  return (
    <Card
      flush
      title="Differences"
      description={
        total > 1 &&
        `${cut ? `These are ${number(differences.length)} of ${number(total)}. ` : ""}One change can lead to many, so begin with the first.`
      }
    >
      <ol>
        {differences.map((each, index) => (
          <li key={index} className="wrap-anywhere border-t px-4 py-2.5">
            <p className="flex flex-wrap items-center gap-x-2 text-muted text-xs">
              <span className="font-mono">{each.file}</span>
              {placeOf(each)}
              {each.cause !== "changed" && <Badge tone="caution">{CAUSES[each.cause]}</Badge>}
            </p>
            <p className="mt-0.5">{each.message}</p>
          </li>
        ))}
      </ol>
    </Card>
  );
}
