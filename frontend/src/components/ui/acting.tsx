import { Link, useLocation } from "@tanstack/react-router";
import { Eye } from "lucide-react";
import type { ReactNode } from "react";
import { useCanAct } from "@/hooks/use-session";
import { buttonStyle } from "./button";
import { Card } from "./card";
import { Empty } from "./states";

/** Its children are actions, which a spectator is not offered. */
export function Acting({ otherwise, children }: { otherwise?: ReactNode; children: ReactNode }) {
  return useCanAct() ? children : otherwise;
}

/** Leads to the sign-in page and back. */
export function SignInLink({ className }: { className: string }) {
  const next = useLocation({ select: ({ href }) => href });
  return (
    <Link to="/sign-in" search={{ next }} className={className}>
      Sign in
    </Link>
  );
}

/** Stands in for a page that is all action. */
export function ReadOnly() {
  return (
    <Card>
      <Empty
        title="Spectators cannot do this"
        icon={Eye}
        action={<SignInLink className={buttonStyle("primary")} />}
      >
        It needs this server’s token.
      </Empty>
    </Card>
  );
}
