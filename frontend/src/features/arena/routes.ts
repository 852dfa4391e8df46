import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { rootRoute } from "@/lib/root-route";
import { text } from "@/lib/search";

export const arenaRoutes = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: "/",
    validateSearch: (search): { a?: string; b?: string } => ({ a: text(search.a), b: text(search.b) }),
    component: lazyRouteComponent(() => import("./arena-page"), "ArenaPage"),
  }),
] as const;
