import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { rootRoute } from "@/lib/root-route";
import { oneOf, pageNumber } from "@/lib/search";

const VIEWS = ["join", "play", "standings", "reveal"] as const;
export type View = (typeof VIEWS)[number];

export const roomRoutes = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: "/rooms",
    validateSearch: (search): { page?: number } => ({ page: pageNumber(search.page) }),
    component: lazyRouteComponent(() => import("./rooms-page"), "RoomsPage"),
  }),
  createRoute({
    getParentRoute: () => rootRoute,
    path: "/rooms/$code",
    // Without a view, the page follows the class.
    validateSearch: (search): { view?: View } => ({ view: oneOf(search.view, VIEWS) }),
    component: lazyRouteComponent(() => import("./projector/room-page"), "RoomPage"),
  }),
] as const;
