import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { getRouteApi, useLocation, useRouter } from "@tanstack/react-router";
import { useEffect, useEffectEvent, useState } from "react";
import { api, unwrap } from "@/api/client";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Field, Input } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { sessionQuery } from "@/hooks/use-session";

const route = getRouteApi("/sign-in");

export function SignInPage() {
  const { next = "/" } = route.useSearch();
  const { history } = useRouter();
  const queryClient = useQueryClient();
  const session = useQuery(sessionQuery).data;
  const [token, setToken] = useState("");
  const signIn = useMutation({
    async mutationFn(offered: string) {
      await unwrap(api.POST("/api/v1/session", { body: { token: offered.trim() } }));
      const { signed_in } = await queryClient.fetchQuery({ ...sessionQuery, staleTime: 0 });
      if (!signed_in)
        throw new Error("The token is right, but the browser kept no cookie. Allow cookies here.");
    },
    gcTime: 0,
    meta: { inline: true },
  });
  // The link that `serve --share` prints has the token in its fragment, which no server or log is sent.
  const fragment = useLocation({ select: ({ hash }) => hash });
  const followLink = useEffectEvent(() => {
    const linked = new URLSearchParams(location.hash.slice(1)).get("token");
    if (!linked) return;
    history.replace(location.pathname + location.search);
    signIn.mutate(linked);
  });
  useEffect(() => {
    if (fragment) followLink();
  }, [fragment]);
  const signedIn = session?.signed_in;
  useEffect(() => {
    if (signedIn) history.replace(next);
  }, [signedIn, history, next]);

  return (
    <div className="mx-auto flex w-full max-w-sm flex-col gap-4 sm:mt-[10vh]">
      <PageHeader
        title="Sign in"
        description="This server can spend its owner’s credit, so it asks for a token."
      />
      <Card>
        <form
          aria-label="Sign in"
          className="flex flex-col gap-4"
          onSubmit={(event) => {
            event.preventDefault();
            signIn.mutate(token);
          }}
        >
          <Field label="Token" hint="The value of PD_ARENA_TOKEN on the server.">
            <Input
              required
              autoFocus
              type="password"
              autoComplete="current-password"
              value={token}
              onChange={({ target }) => setToken(target.value)}
            />
          </Field>
          {signIn.error && <Notice tone="danger">{signIn.error.message}</Notice>}
          <Button type="submit" variant="primary" busy={signIn.isPending}>
            Sign in
          </Button>
          {session?.read_only && (
            <Button variant="ghost" className="-mt-2" onClick={() => history.replace(next)}>
              Go on as a spectator
            </Button>
          )}
        </form>
      </Card>
    </div>
  );
}
