import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { rootRoute } from "@/lib/root-route";
import { oneOf, text, whole } from "@/lib/search";

export const newExperimentRoutes = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: "/new-experiment",
    validateSearch: (search): { from?: number; preset?: string; model?: true } => ({
      from: whole(search.from, 1),
      preset: text(search.preset),
      model: oneOf(search.model, [true]),
    }),
    component: lazyRouteComponent(() => import("./new-experiment-page"), "NewExperimentPage"),
  }),
] as const;
