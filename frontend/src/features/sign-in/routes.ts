import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { rootRoute } from "@/lib/root-route";
import { text } from "@/lib/search";

export const signInRoutes = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: "/sign-in",
    // Only a page of this app, so that a link cannot send someone elsewhere after signing in.
    validateSearch: (search): { next?: string } => ({
      next: text(search.next)?.match(/^\/(?!sign-in)(\w.*|\?.*)?$/)?.[0],
    }),
    component: lazyRouteComponent(() => import("./sign-in-page"), "SignInPage"),
  }),
] as const;
