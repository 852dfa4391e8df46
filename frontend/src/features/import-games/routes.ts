import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { rootRoute } from "@/lib/root-route";

export const importRoutes = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: "/import",
    component: lazyRouteComponent(() => import("./import-page"), "ImportPage"),
  }),
  createRoute({
    getParentRoute: () => rootRoute,
    path: "/verify",
    component: lazyRouteComponent(() => import("./verify-page"), "VerifyPage"),
  }),
] as const;
