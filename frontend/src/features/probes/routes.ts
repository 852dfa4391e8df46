import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { rootRoute } from "@/lib/root-route";
import { oneOf, whole } from "@/lib/search";

export const probeRoutes = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: "/probes/$id",
    validateSearch: (search): { question?: number } => ({ question: whole(search.question, 1) }),
    remountDeps: ({ params }) => params.id,
    component: lazyRouteComponent(() => import("./probe-page"), "ProbePage"),
  }),
  createRoute({
    getParentRoute: () => rootRoute,
    path: "/checks/$id",
    validateSearch: (search): { question?: number; wrong?: true } => ({
      question: whole(search.question, 1),
      wrong: oneOf(search.wrong, [true]),
    }),
    remountDeps: ({ params }) => params.id,
    component: lazyRouteComponent(() => import("./check-page"), "CheckPage"),
  }),
] as const;
