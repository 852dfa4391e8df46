import { Link, Outlet, useLocation, useParams } from "@tanstack/react-router";
import { Moon, Sun } from "lucide-react";
import { IconButton } from "@/components/ui/button";
import { SessionGate, SignOutButton } from "@/features/sign-in/session-gate";
import { setTheme, useTheme } from "@/hooks/use-theme";
import { isId } from "@/lib/search";
import { NotFound } from "./not-found";

/** `also` are the sections that belong to a page without lying under its address. */
const PAGES = [
  { to: "/", label: "Arena", also: [] },
  { to: "/matches", label: "Matches", also: [] },
  { to: "/experiments", label: "Experiments", also: ["new-experiment", "import", "verify"] },
  { to: "/models", label: "Models", also: [] },
  { to: "/agents", label: "Agents", also: ["new-agent", "library", "probes", "checks"] },
  { to: "/rooms", label: "Rooms", also: [] },
] as const;

const TAB =
  "flex h-9 md:h-12 shrink-0 items-center border-transparent border-y-2 px-1 font-medium text-muted -outline-offset-4 hover:text-ink sm:px-3 [&[aria-current]]:border-b-accent [&[aria-current]]:text-ink";

export function Shell() {
  const other = useTheme() === "dark" ? "light" : "dark";
  const section = useLocation({ select: ({ pathname }) => pathname.split("/")[1] });
  const { id } = useParams({ strict: false });
  // A student has no token, and no room on the screen for a header.
  if (section === "join") return <Outlet />;
  return (
    <>
      <header className="border-b bg-surface">
        <a href="#main" className="sr-only bg-surface focus:not-sr-only focus:absolute focus:z-50 focus:p-3">
          Skip to the content
        </a>
        <div className="mx-auto flex max-w-7xl items-center gap-x-1 px-4 max-md:flex-wrap max-md:pt-1 md:gap-5 sm:px-6">
          <div className="flex shrink-0 items-center gap-2 max-md:mr-auto font-semibold text-base tracking-tight">
            <img src="/favicon.svg" alt="" className="size-5" />
            PD Arena
          </div>
          <nav
            aria-label="Pages"
            className="flex min-w-0 flex-1 overflow-x-auto max-md:order-last max-md:-mx-1 max-md:basis-full max-sm:justify-between max-sm:text-[0.8125rem]"
          >
            {PAGES.map(({ to, label, also }) => (
              <Link
                key={to}
                to={to}
                activeOptions={{ includeSearch: false }}
                aria-current={also.some((each) => each === section) || undefined}
                className={TAB}
              >
                {label}
              </Link>
            ))}
            <a href="/docs" className={`${TAB} ml-auto max-sm:hidden`}>
              API
            </a>
          </nav>
          <IconButton
            label={`Switch to the ${other} theme`}
            icon={other === "dark" ? Moon : Sun}
            onClick={() => setTheme(other)}
          />
          <SignOutButton />
        </div>
      </header>
      <main id="main" className="mx-auto flex max-w-7xl flex-col gap-4 px-4 pt-6 pb-16 sm:px-6">
        <SessionGate>{id === undefined || isId(id) ? <Outlet /> : <NotFound />}</SessionGate>
      </main>
    </>
  );
}
