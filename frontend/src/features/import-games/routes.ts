import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { rootRoute } from "@/lib/root-route";

export const importRoutes = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: "/import",
    component: lazyRouteComponent(() => import("./import-page"), "ImportPage"),
  }),
] as const;
