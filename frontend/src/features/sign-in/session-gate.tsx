import { useMutation, useQuery } from "@tanstack/react-query";
import { useLocation, useMatch, useRouter } from "@tanstack/react-router";
import { LogOut } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { api, unwrap } from "@/api/client";
import { SignInLink } from "@/components/ui/acting";
import { IconButton } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Loading } from "@/components/ui/states";
import { sessionQuery } from "@/hooks/use-session";

type Router = ReturnType<typeof useRouter>;

export function askToSignIn(router: Router) {
  const { pathname, href } = router.latestLocation;
  if (pathname !== "/sign-in") router.navigate({ to: "/sign-in", search: { next: href }, replace: true });
}

/** Shows the page to those who may see it, and sends the others to sign in. */
export function SessionGate({ children }: { children: ReactNode }) {
  const router = useRouter();
  const { data: session, isFetched } = useQuery(sessionQuery);
  const signingIn = useLocation({ select: ({ pathname }) => pathname === "/sign-in" });
  const locked = session && !session.signed_in && !session.read_only;
  useEffect(() => {
    if (locked && !signingIn) askToSignIn(router);
  }, [locked, signingIn, router]);

  // The address changes before the page does, and the old page would ask for what it may not have.
  const shown = useMatch({ from: "/sign-in", shouldThrow: false, select: () => true });
  if (!isFetched || (locked && !shown)) return <Loading />;
  return (
    <>
      {session?.read_only && !shown && (
        <Notice>
          You are a spectator: you can watch everything and change nothing. <SignInLink className="link" /> to
          play.
        </Notice>
      )}
      {children}
    </>
  );
}

export function SignOutButton() {
  const session = useQuery(sessionQuery).data;
  const signOut = useMutation({
    mutationFn: () => unwrap(api.DELETE("/api/v1/session")),
    onSuccess: () => location.reload(), // which forgets all that was read
  });
  if (!session?.required || !session.signed_in) return null;
  return (
    <IconButton
      label="Sign out"
      className="max-sm:-mr-3 max-sm:-ml-2"
      icon={LogOut}
      busy={signOut.isPending}
      onClick={() => signOut.mutate()}
    />
  );
}
