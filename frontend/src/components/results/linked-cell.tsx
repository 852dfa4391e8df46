import { Link, type LinkOptions } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { Td } from "@/components/ui/table";

type Props = {
  link: LinkOptions;
  /** By default the keyboard passes it by, since one link of its row leads to the same place. */
  tabIndex?: number;
  children: ReactNode;
};

/** A number that leads to the matches behind it. */
export function LinkedCell({ link, tabIndex = -1, children }: Props) {
  return (
    <Td numeric>
      <Link
        {...link}
        tabIndex={tabIndex}
        className="-mx-1.5 block min-h-6 content-center rounded px-1.5 hover:bg-accent-soft"
      >
        {children}
      </Link>
    </Td>
  );
}
