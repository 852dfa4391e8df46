import { Link } from "@tanstack/react-router";
import { OriginBadge } from "@/components/runs/status-badge";
import { Card } from "@/components/ui/card";
import { Fact, Facts } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { ago, dollars, number, percent, plural, words } from "@/lib/format";
import { checkOf, type ModelCard, probeOf } from "./cards";

/** What the table has no room for: how the battery was played, and what the model could not do. */
export function CardOfModel({ card }: { card: ModelCard }) {
  const { model: _, ...settings } = card.settings;
  const played = Object.entries(settings).flatMap(([name, value]) =>
    value === null ? [] : `${words(name).toLowerCase()} ${value}`,
  );
  const experiment = { to: "/experiments/$id", params: { id: String(card.experiment) } } as const;
  return (
    <div id={`battery-${card.experiment}`} className="grid min-w-0 scroll-mt-4 grid-cols-1">
      <Card
        title={card.name}
        description={[`Battery ${card.battery}`, ...played, ago(card.created_at)].join(" · ")}
        actions={card.imported && <OriginBadge origin="imported" />}
      >
        <Facts>
          <Fact label="Nearest strategies">
            {card.nearest.map(({ name, agreement }) => (
              <span key={name} className="block">
                {name} <span className="font-normal text-muted tabular-nums">{percent(agreement)}</span>
              </span>
            ))}
            {card.nearest.length === 0 && "–"}
          </Fact>
          <Fact label="Answered by">{card.answered_by.join(", ") || "–"}</Fact>
          <Fact label="Moves asked again">
            {number(card.reasked)} of {number(card.moves)}
          </Fact>
          <Fact label="Cost">
            {dollars(card.cost_usd)}
            <span className="block font-normal text-muted">{plural(card.calls, "call")}</span>
          </Fact>
        </Facts>
        {card.refused_parameters.length > 0 && (
          <Notice tone="caution">
            It refused {card.refused_parameters.join(", ")}, and played with its own default.
          </Notice>
        )}
        {card.parts.map(
          ({ name, label, status, note }) =>
            note && (
              <Notice key={name} tone="caution">
                <span className="font-medium">
                  {label}: {status === "failed" ? "not measured" : "measured in part"}.
                </span>{" "}
                {note}
              </Notice>
            ),
        )}
        <p className="mt-auto flex flex-wrap gap-x-5 gap-y-2">
          <Link {...experiment} className="link">
            Matches and results
          </Link>
          <Link {...probeOf(card)} className="link">
            Probe
          </Link>
          <Link {...checkOf(card)} className="link">
            Comprehension check
          </Link>
        </p>
      </Card>
    </div>
  );
}
