import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { getRouteApi, useRouter } from "@tanstack/react-router";
import { useEffect, useState } from "react";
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
    async mutationFn() {
      await unwrap(api.POST("/api/v1/session", { body: { token: token.trim() } }));
      const { signed_in } = await queryClient.fetchQuery({ ...sessionQuery, staleTime: 0 });
      if (!signed_in)
        throw new Error("The token is right, but the browser kept no cookie. Allow cookies here.");
    },
    gcTime: 0,
    meta: { inline: true },
  });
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
            signIn.mutate();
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
