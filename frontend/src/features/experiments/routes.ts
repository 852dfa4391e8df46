import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { rootRoute } from "@/lib/root-route";
import { text, whole } from "@/lib/search";

const TEXTS = ["tab", "agent", "metric", "against", "candidates", "by", "a", "b", "among"] as const;

/** `levels` holds each factor's chosen level by its position, or -1 for every level. */
export type ExperimentSearch = Partial<Record<(typeof TEXTS)[number], string>> & {
  levels?: Record<string, number>;
  evolution?: Record<string, number | undefined>;
};

function readNumbers(value: unknown) {
  if (!value || typeof value !== "object") return undefined;
  return Object.fromEntries(Object.entries(value).filter(([, each]) => typeof each === "number"));
}

export const experimentRoutes = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: "/experiments",
    validateSearch: (search): { page?: number } => ({ page: whole(search.page, 1) }),
    component: lazyRouteComponent(() => import("./experiments-page"), "ExperimentsPage"),
  }),
  createRoute({
    getParentRoute: () => rootRoute,
    path: "/experiments/$id",
    validateSearch: (search): ExperimentSearch => ({
      ...Object.fromEntries(TEXTS.map((name) => [name, text(search[name])])),
      levels: readNumbers(search.levels),
      evolution: readNumbers(search.evolution),
    }),
    remountDeps: ({ params }) => params.id,
    component: lazyRouteComponent(() => import("./experiment-page"), "ExperimentPage"),
  }),
] as const;
