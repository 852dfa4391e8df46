import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { rootRoute } from "@/lib/root-route";
import { oneOf, text, whole } from "@/lib/search";

const editor = () => import("./editor/editor-page");

export const agentRoutes = [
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
    component: lazyRouteComponent(() => import("./agent-page"), "AgentPage"),
  }),
  createRoute({
    getParentRoute: () => rootRoute,
    path: "/agents/$slug/edit",
    remountDeps: ({ params }) => params.slug,
    component: lazyRouteComponent(editor, "EditAgentPage"),
  }),
  createRoute({
    getParentRoute: () => rootRoute,
    path: "/probes/$id",
    validateSearch: (search): { question?: number } => ({ question: whole(search.question, 1) }),
    remountDeps: ({ params }) => params.id,
    component: lazyRouteComponent(() => import("./inquiries/probe-page"), "ProbePage"),
  }),
  createRoute({
    getParentRoute: () => rootRoute,
    path: "/checks/$id",
    validateSearch: (search): { question?: number; wrong?: true } => ({
      question: whole(search.question, 1),
      wrong: oneOf(search.wrong, [true]),
    }),
    remountDeps: ({ params }) => params.id,
    component: lazyRouteComponent(() => import("./inquiries/check-page"), "CheckPage"),
  }),
] as const;
