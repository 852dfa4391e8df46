import { createRootRoute } from "@tanstack/react-router";

/** Features hang their routes here, and the app gives it the shell. */
export const rootRoute = createRootRoute();
