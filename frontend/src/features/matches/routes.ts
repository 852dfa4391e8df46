import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { STATUSES, type Status } from "@/api/status";
import { rootRoute } from "@/lib/root-route";
import { oneOf, pageNumber, text, whole, wholes } from "@/lib/search";

type ListSearch = {
  agent?: string;
  status?: Status;
  experiment?: number;
  single?: boolean;
  cell?: number | number[];
  page?: number;
};

/** `round` opens that round's prompts and replies, and `fork` the form to branch off there. */
type MatchSearch = { round?: number; view?: "projector"; fork?: number };

export const matchRoutes = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: "/matches",
    validateSearch: (search): ListSearch => ({
      agent: text(search.agent),
      status: oneOf(search.status, STATUSES),
      experiment: whole(search.experiment),
      single: oneOf(search.single, [true, false]),
      cell: wholes(search.cell),
      page: pageNumber(search.page),
    }),
    component: lazyRouteComponent(() => import("./matches-page"), "MatchesPage"),
  }),
  createRoute({
    getParentRoute: () => rootRoute,
    path: "/matches/$id",
    validateSearch: (search): MatchSearch => ({
      round: whole(search.round, 1),
      fork: whole(search.fork, 1),
      view: oneOf(search.view, ["projector"]),
    }),
    remountDeps: ({ params }) => params.id,
    component: lazyRouteComponent(() => import("./match-page"), "MatchPage"),
  }),
] as const;
