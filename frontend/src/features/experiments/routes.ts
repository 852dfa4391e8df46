import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { rootRoute } from "@/lib/root-route";
import { pageNumber, text, whole } from "@/lib/search";

const TEXTS = ["tab", "agent", "metric", "against", "candidates", "by", "a", "b", "among"] as const;

export type ExperimentSearch = Partial<Record<(typeof TEXTS)[number], string>> & {
  /** Each factor's chosen level by its `levelId`, or null for every level. */
  at?: Record<string, string | null>;
  /** The same by position, with -1 for every level. It is read from a link and turned into `at`. */
  levels?: Record<string, number>;
  /** The levels under which evolution runs. Without them, `evolution.condition` gives a position. */
  under?: Record<string, string | null>;
  evolution?: Record<string, number | undefined>;
};

function readNumbers(value: unknown) {
  if (!value || typeof value !== "object") return undefined;
  return Object.fromEntries(Object.entries(value).filter(([, each]) => typeof each === "number"));
}

function readLevels(value: unknown) {
  if (!value || typeof value !== "object") return undefined;
  return Object.fromEntries(
    Object.entries(value).filter(([, each]) => each === null || typeof each === "string"),
  );
}

export const experimentRoutes = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: "/experiments",
    validateSearch: (search): { page?: number } => ({ page: pageNumber(search.page) }),
    component: lazyRouteComponent(() => import("./experiments-page"), "ExperimentsPage"),
  }),
  createRoute({
    getParentRoute: () => rootRoute,
    path: "/experiments/$id",
    validateSearch: (search): ExperimentSearch => ({
      ...Object.fromEntries(TEXTS.map((name) => [name, text(search[name])])),
      at: readLevels(search.at),
      under: readLevels(search.under),
      levels: readNumbers(search.levels),
      evolution: readNumbers(search.evolution),
    }),
    remountDeps: ({ params }) => params.id,
    component: lazyRouteComponent(() => import("./experiment-page"), "ExperimentPage"),
  }),
  createRoute({
    getParentRoute: () => rootRoute,
    path: "/experiments/$id/audit",
    validateSearch: (search): { reply?: number } => ({ reply: whole(search.reply, 1) }),
    remountDeps: ({ params }) => params.id,
    component: lazyRouteComponent(() => import("./audit/audit-page"), "AuditPage"),
  }),
] as const;
