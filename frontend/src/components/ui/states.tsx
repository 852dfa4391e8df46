import type { UseQueryResult } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { CircleAlert, LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { isPassing } from "@/api/client";
import { Button, buttonStyle } from "./button";
import { Card } from "./card";
import { PageHeader } from "./page-header";

export function Loading({ children = "Loading…" }: { children?: ReactNode }) {
  return (
    <div role="status" className="flex flex-1 items-center justify-center gap-2 px-4 py-12 text-muted">
      <LoaderCircle className="size-4 motion-safe:animate-spin" />
      {children}
    </div>
  );
}

type EmptyProps = { title: string; icon: LucideIcon; action?: ReactNode; children: ReactNode };

/** The children say what to do next. */
export function Empty({ title, icon: Icon, action, children }: EmptyProps) {
  return (
    <div className="flex flex-1 flex-col items-center justify-center px-4 py-10 text-center">
      <Icon className="mb-3 size-6 text-muted" strokeWidth={1.5} />
      <p className="font-medium">{title}</p>
      <p className="wrap-anywhere mt-1 max-w-md text-muted">{children}</p>
      {action && <div className="mt-4 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

const WAYS_OUT = {
  "/": "Go to the Arena",
  "/matches": "See all matches",
  "/experiments": "See all experiments",
  "/agents": "See all agents",
  "/rooms": "See all rooms",
};

type List = keyof typeof WAYS_OUT;

export function ErrorState({
  error,
  onRetry,
  list = "/",
}: {
  error: unknown;
  onRetry: () => void;
  list?: List;
}) {
  const action = isPassing(error) ? (
    <Button onClick={onRetry}>Try again</Button>
  ) : (
    <Link to={list} className={buttonStyle()}>
      {WAYS_OUT[list]}
    </Link>
  );
  return (
    <div role="alert">
      <Empty title="This could not be shown" icon={CircleAlert} action={action}>
        {error instanceof Error ? error.message : String(error)}
      </Empty>
    </div>
  );
}

type Query<T> = Pick<UseQueryResult<T>, "data" | "error"> & { refetch: () => unknown };
type LoadedProps<T> = { query: Query<T>; children: (data: T) => ReactNode };

/** A query's data, or its loading or error state. Data already shown stays when a refresh fails. */
export function Loaded<T>({ query, children }: LoadedProps<T>) {
  if (query.data !== undefined) return children(query.data);
  if (query.error) return <ErrorState error={query.error} onRetry={() => query.refetch()} />;
  return <Loading />;
}

/** The same for a page about one thing, which gives way to `title` and a link to `list` if that is gone. */
export function LoadedPage<T>({
  title,
  list,
  query,
  children,
}: LoadedProps<T> & { title: string; list: List }) {
  if (query.error && (query.data === undefined || !isPassing(query.error))) {
    return (
      <>
        <PageHeader title={title} />
        <Card>
          <ErrorState error={query.error} list={list} onRetry={() => query.refetch()} />
        </Card>
      </>
    );
  }
  return <Loaded query={query}>{children}</Loaded>;
}
