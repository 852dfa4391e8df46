import { createRoute, lazyRouteComponent, type RouteComponent } from "@tanstack/react-router";
import { rootRoute } from "@/lib/root-route";
import { oneOf, text } from "@/lib/search";

const editor = () => import("./editor/editor-page");

/** The app supplies an agent's own page, because that shows other features too. */
export const agentRoutes = (agentPage: RouteComponent) =>
  [
    createRoute({
      getParentRoute: () => rootRoute,
      path: "/agents",
      validateSearch: (search): { q?: string; importing?: true } => ({
        q: text(search.q),
        importing: oneOf(search.importing, [true]),
      }),
      component: lazyRouteComponent(() => import("./agents-page"), "AgentsPage"),
    }),
    createRoute({
      getParentRoute: () => rootRoute,
      path: "/library",
      component: lazyRouteComponent(() => import("./library-page"), "LibraryPage"),
    }),
    createRoute({
      getParentRoute: () => rootRoute,
      // Not /agents/new: an agent may be named "New".
      path: "/new-agent",
      validateSearch: (search): { from?: string } => ({ from: text(search.from) }),
      component: lazyRouteComponent(editor, "NewAgentPage"),
    }),
    createRoute({
      getParentRoute: () => rootRoute,
      path: "/agents/$slug",
      validateSearch: (search): { tab?: string } => ({ tab: text(search.tab) }),
      remountDeps: ({ params }) => params.slug,
      component: agentPage,
    }),
    createRoute({
      getParentRoute: () => rootRoute,
      path: "/agents/$slug/edit",
      remountDeps: ({ params }) => params.slug,
      component: lazyRouteComponent(editor, "EditAgentPage"),
    }),
  ] as const;
