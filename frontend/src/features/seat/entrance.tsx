import type { ReactNode } from "react";
import { PageHeader } from "@/components/ui/page-header";

type Props = { title: string; description: string; onSubmit: () => void; children: ReactNode };

/** A form that fills a phone. It stays at the top, clear of the keyboard. */
export function Entrance({ title, description, onSubmit, children }: Props) {
  return (
    <main className="mx-auto flex max-w-sm flex-col gap-4 px-4 py-6 text-base">
      <p className="mb-2 flex items-center gap-2 font-semibold tracking-tight">
        <img src="/favicon.svg" alt="" className="size-5" />
        PD Arena
      </p>
      <PageHeader title={title} description={description} />
      <form
        aria-label={title}
        className="flex flex-col gap-4 [&_input]:h-14 [&_input]:text-2xl"
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit();
        }}
      >
        {children}
      </form>
    </main>
  );
}
