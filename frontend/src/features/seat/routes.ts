import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { rootRoute } from "@/lib/root-route";

export const seatRoutes = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: "/join",
    component: lazyRouteComponent(() => import("./code-page"), "CodePage"),
  }),
  createRoute({
    getParentRoute: () => rootRoute,
    path: "/join/$code",
    component: lazyRouteComponent(() => import("./seat-page"), "SeatPage"),
  }),
] as const;
