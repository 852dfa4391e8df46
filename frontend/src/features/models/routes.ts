import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { rootRoute } from "@/lib/root-route";
import { oneOf, text } from "@/lib/search";

/** `sort` is a column, `figure` the one whose differences are shown, and `add` opens the form. */
type ModelsSearch = { sort?: string; descending?: true; figure?: string; add?: true };

export const modelRoutes = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: "/models",
    validateSearch: (search): ModelsSearch => ({
      sort: text(search.sort),
      descending: oneOf(search.descending, [true]),
      figure: text(search.figure),
      add: oneOf(search.add, [true]),
    }),
    component: lazyRouteComponent(() => import("./models-page"), "ModelsPage"),
  }),
] as const;
