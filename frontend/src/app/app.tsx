import { MutationCache, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";
import { Tooltip } from "radix-ui";
import { useEffect } from "react";
import { api, isPassing } from "@/api/client";
import { guardDoubleClicks } from "@/components/ui/double-click";
import { Toasts, toast } from "@/components/ui/toast";
import { askToSignIn } from "@/features/sign-in/session-gate";
import { sessionQuery } from "@/hooks/use-session";
import { router } from "./router";

const queryClient = new QueryClient({
  // "always": the server is often on this very machine, so the browser being offline says nothing.
  defaultOptions: {
    queries: { networkMode: "always", retry: (failures, error) => failures < 2 && isPassing(error) },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    // No action fails in silence. A form that shows its own error says so with `meta: { inline: true }`.
    onError: (error, _variables, _result, mutation) => {
      if (!mutation.meta?.inline) toast(error.message, "danger");
    },
  }),
});

// A cookie can lapse, or the token change, at any time.
api.use({
  async onResponse({ request, response, schemaPath }) {
    if (response.status !== 401 || schemaPath === "/api/v1/session") return;
    if (request.headers.has("Authorization")) return; // a student's key, which no signing in would mend
    await queryClient.invalidateQueries(sessionQuery);
    askToSignIn(router);
  },
});

export function App() {
  useEffect(guardDoubleClicks, []);
  return (
    <QueryClientProvider client={queryClient}>
      <Tooltip.Provider delayDuration={200}>
        <RouterProvider router={router} />
        <Toasts />
      </Tooltip.Provider>
    </QueryClientProvider>
  );
}
