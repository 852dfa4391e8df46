import { createRouter, lazyRouteComponent } from "@tanstack/react-router";
import { ErrorState, Loading } from "@/components/ui/states";
import { agentRoutes } from "@/features/agents/routes";
import { arenaRoutes } from "@/features/arena/routes";
import { experimentRoutes } from "@/features/experiments/routes";
import { importRoutes } from "@/features/import-games/routes";
import { matchRoutes } from "@/features/matches/routes";
import { modelRoutes } from "@/features/models/routes";
import { newExperimentRoutes } from "@/features/new-experiment/routes";
import { probeRoutes } from "@/features/probes/routes";
import { roomRoutes } from "@/features/rooms/routes";
import { seatRoutes } from "@/features/seat/routes";
import { signInRoutes } from "@/features/sign-in/routes";
import { rootRoute } from "@/lib/root-route";
import { NotFound } from "./not-found";
import { Shell } from "./shell";

rootRoute.update({ component: Shell });

export const router = createRouter({
  routeTree: rootRoute.addChildren([
    ...arenaRoutes,
    ...matchRoutes,
    ...experimentRoutes,
    ...agentRoutes(lazyRouteComponent(() => import("./agent-with-probes"), "AgentWithProbes")),
    ...probeRoutes,
    ...modelRoutes,
    ...newExperimentRoutes,
    ...importRoutes,
    ...roomRoutes,
    ...seatRoutes,
    ...signInRoutes,
  ]),
  defaultPreload: "intent",
  defaultPendingComponent: () => <Loading />,
  defaultNotFoundComponent: NotFound,
  defaultErrorComponent: ({ error }) => <ErrorState error={error} onRetry={() => location.reload()} />,
  scrollRestoration: true,
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
