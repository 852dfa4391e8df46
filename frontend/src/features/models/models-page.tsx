import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { getRouteApi, Link, linkOptions } from "@tanstack/react-router";
import { Download, Plus } from "lucide-react";
import { useMemo } from "react";
import { api, unwrap } from "@/api/client";
import { isActive } from "@/api/status";
import { CurveCard } from "@/components/results/curve-card";
import { Acting } from "@/components/ui/acting";
import { Button, buttonStyle } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Dialog } from "@/components/ui/dialog";
import { PageHeader } from "@/components/ui/page-header";
import { Loaded } from "@/components/ui/states";
import { ABOUT_THE_BATTERY, BatteryForm } from "./battery-form";
import { type FigureInfo, type ModelCard, matchesOf, sorted } from "./cards";
import { CardOfModel } from "./model-card";
import { ModelDifferences } from "./model-differences";
import { ModelsTable } from "./models-table";
import { Unfinished } from "./unfinished";

const route = getRouteApi("/models");

const MOST_CURVES = 12;

function useChoices() {
  const navigate = route.useNavigate();
  const search = route.useSearch();
  const choose = (changes: typeof search) =>
    navigate({ search: (now) => ({ ...now, ...changes }), replace: true, resetScroll: false });
  return [search, choose] as const;
}

export function ModelsPage() {
  const [{ add }, choose] = useChoices();
  const batteries = useQuery({
    queryKey: ["batteries"],
    queryFn: () => unwrap(api.GET("/api/v1/batteries")),
    refetchInterval: ({ state }) => (state.data?.items.some(({ status }) => isActive(status)) ? 1000 : 5000),
  }).data?.items;
  const completed = batteries?.flatMap(({ id, status, usage }) =>
    status === "completed" ? [[id, usage.calls]] : [],
  );
  const unfinished =
    batteries?.filter(({ status }) => status !== "completed" && status !== "cancelled") ?? [];
  const models = useQuery({
    queryKey: ["models", completed],
    queryFn: async ({ signal }) => {
      const [cards, figures] = await Promise.all([
        unwrap(api.GET("/api/v1/models", { signal })),
        unwrap(api.GET("/api/v1/models/figures", { signal })),
      ]);
      return { cards: cards.items, figures: figures.items };
    },
    placeholderData: keepPreviousData,
  });
  const any = Boolean(models.data?.cards.length);
  const close = () => choose({ add: undefined });
  return (
    <>
      <PageHeader
        title="Models"
        description="How each model plays with no persona, measured by the same battery."
        actions={
          <>
            {any && (
              <a href="/api/v1/models/report" download="models.html" className={buttonStyle()}>
                <Download />
                Save as HTML
              </a>
            )}
            {(any || unfinished.length > 0) && (
              <Acting>
                <Button variant="primary" icon={Plus} onClick={() => choose({ add: true })}>
                  Add a model
                </Button>
              </Acting>
            )}
          </>
        }
      />
      {add && (
        <Dialog title="Add a model" description={ABOUT_THE_BATTERY} onClose={close}>
          <BatteryForm onStarted={close} />
        </Dialog>
      )}
      {unfinished.length > 0 && <Unfinished batteries={unfinished} />}
      <Loaded query={models}>
        {(found) =>
          any ? <Models {...found} /> : batteries && unfinished.length === 0 && !add && <NoModels />
        }
      </Loaded>
    </>
  );
}

function NoModels() {
  return (
    <Card title="No model has a battery yet">
      <p className="-mt-2 max-w-3xl text-muted">
        {ABOUT_THE_BATTERY} Name a model to see what that costs, or{" "}
        <Link to="/import" className="link">
          import
        </Link>{" "}
        a colleague’s saved battery for free.
      </p>
      <BatteryForm />
    </Card>
  );
}

function Models({ cards, figures }: { cards: ModelCard[]; figures: FigureInfo[] }) {
  const [{ sort = "model", descending = false, figure }, choose] = useChoices();
  const shown = useMemo(() => sorted(cards, sort, descending), [cards, sort, descending]);
  const drawn = useMemo(() => shown.filter(({ curve }) => curve.length > 0), [shown]);
  const lines = useMemo(
    () =>
      drawn.slice(0, MOST_CURVES).map((card) => ({
        name: card.name,
        look: cards.indexOf(card),
        points: card.curve.map((point) => ({ ...point, target: matchesOf(card, point.cells) })),
        dots: card.curve.flatMap(({ alpha, dots }) =>
          dots.map((dot) => ({
            ...dot,
            alpha,
            target: linkOptions({ to: "/matches/$id", params: { id: String(dot.match) } }),
          })),
        ),
      })),
    [cards, drawn],
  );
  return (
    <>
      <ModelsTable
        cards={shown}
        figures={figures}
        order={{ sort, descending }}
        onOrder={(order) => choose({ sort: order.sort, descending: order.descending || undefined })}
      />
      {lines.length > 0 && (
        <CurveCard lines={lines} filename="models-curves">
          {drawn.length > MOST_CURVES && (
            <p className="text-muted text-xs">
              The table’s first {MOST_CURVES} are drawn. Sort it to see others.
            </p>
          )}
        </CurveCard>
      )}
      {cards.length > 1 && (
        <ModelDifferences
          cards={shown}
          figures={figures}
          chosen={figure}
          onChoose={(figure) => choose({ figure })}
        />
      )}
      <div className="grid grid-cols-1 gap-4 lg:grid-cols-2">
        {shown.map((card) => (
          <CardOfModel key={card.experiment} card={card} />
        ))}
      </div>
    </>
  );
}
