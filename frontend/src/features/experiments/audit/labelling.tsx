import { useQuery, useQueryClient } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { ChevronLeft, ChevronRight, CircleCheck, CircleDashed } from "lucide-react";
import { useEffect, useEffectEvent } from "react";
import { Button, buttonStyle } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Progress } from "@/components/ui/progress";
import { Empty, Loaded } from "@/components/ui/states";
import { number, plural } from "@/lib/format";
import { LABELS, LabelPad } from "./label-pad";
import { ReplyBox } from "./reply-box";
import { firstOpen, type Label, labelledIn, replyQuery, type Sample } from "./sample";

const route = getRouteApi("/experiments/$id/audit");

type Props = { sample: Sample; saving: boolean; onLabel: (given: { code: string; label: Label }) => void };

export function Labelling({ sample, saving, onLabel }: Props) {
  const { experiment: id, items } = sample;
  const queryClient = useQueryClient();
  const navigate = route.useNavigate();
  const wanted = route.useSearch().reply;
  const place = Math.min(wanted ?? firstOpen(sample), items.length + 1);
  const [item, next] = items.slice(place - 1);
  const reply = useQuery({ ...replyQuery(id, item?.code ?? ""), enabled: item !== undefined });

  function go(to: number) {
    if (to >= 1 && to <= items.length + 1)
      navigate({ search: { reply: to }, replace: true, resetScroll: false });
  }

  function give(label: Label) {
    if (!item || !reply.data) return; // never for a reply that is not on the screen
    onLabel({ code: item.code, label });
    go(place + 1);
  }

  // The place goes into the link, so that a label from another window cannot swap the reply being read.
  const pin = useEffectEvent(() => go(place));
  useEffect(() => {
    if (wanted !== place) pin();
  }, [wanted, place]);

  const nextCode = next?.code;
  useEffect(() => {
    if (nextCode) void queryClient.prefetchQuery(replyQuery(id, nextCode));
  }, [queryClient, id, nextCode]);

  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("[data-modal]")) return;
    if ((event.target as Element).closest("input:not([type=file])")) return;
    const label = LABELS.find((each) => each === event.key.toUpperCase());
    if (label && !event.repeat) give(label);
    else if (event.key === "ArrowLeft") go(place - 1);
    else if (event.key === "ArrowRight") go(place + 1);
  });
  useEffect(() => {
    window.addEventListener("keydown", onKey);
    return () => window.removeEventListener("keydown", onKey);
  }, []);

  const labelled = labelledIn(sample);
  return (
    <Card>
      <div className="flex flex-col gap-2">
        <div className="flex items-baseline justify-between gap-3 tabular-nums">
          <h2 aria-live="polite" className="font-semibold text-[0.9375rem] tracking-tight">
            {item ? `Reply ${number(place)} of ${number(items.length)}` : "End of the sample"}
          </h2>
          <span className="text-muted text-xs">{number(labelled)} labelled</span>
        </div>
        <Progress label="Replies labelled" done={labelled} total={items.length} />
      </div>
      {/* Of a fixed height, so that the buttons stay under the finger. */}
      <div className="flex h-[clamp(11rem,100dvh_-_28rem,24rem)] flex-col gap-2">
        {item ? (
          <Loaded query={reply}>
            {({ code, round, reply: text }) => <ReplyBox key={code} round={round} text={text} />}
          </Loaded>
        ) : (
          <End id={id} left={items.length - labelled} saving={saving} onBack={() => go(firstOpen(sample))} />
        )}
      </div>
      <LabelPad words={item && reply.data} chosen={item?.label} onLabel={give} />
      <div className="flex items-center justify-between gap-3">
        <Button variant="ghost" icon={ChevronLeft} disabled={place === 1} onClick={() => go(place - 1)}>
          Back
        </Button>
        <p className="text-muted text-xs max-sm:hidden">
          The keys C, D and N label a reply. The arrow keys go back and on.
        </p>
        <Button variant="ghost" disabled={!item} onClick={() => go(place + 1)}>
          {item?.label === null ? "Skip" : "Next"}
          <ChevronRight />
        </Button>
      </div>
    </Card>
  );
}

function End({
  id,
  left,
  saving,
  onBack,
}: {
  id: number;
  left: number;
  saving: boolean;
  onBack: () => void;
}) {
  if (left > 0) {
    return (
      <Empty
        title={`${plural(left, "reply has", "replies have")} no label`}
        icon={CircleDashed}
        action={<Button onClick={onBack}>Go to the first</Button>}
      >
        Skipping the hard ones makes the error rate too low.
      </Empty>
    );
  }
  return (
    <Empty
      title={saving ? "Saving the labels…" : "Every reply is labelled"}
      icon={CircleCheck}
      action={
        <Link
          to="/experiments/$id"
          params={{ id: String(id) }}
          search={{ tab: "audit" }}
          disabled={saving}
          className={buttonStyle("primary")}
        >
          See the error rate
        </Link>
      }
    >
      A label that you change from now on is reported as changed after scoring.
    </Empty>
  );
}
