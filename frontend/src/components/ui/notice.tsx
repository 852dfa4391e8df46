import clsx from "clsx";
import { CircleAlert, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { TONES, type Tone } from "./badge";

const ICONS = { neutral: Info, accent: Info, caution: TriangleAlert, danger: CircleAlert };

type Props = { tone?: Tone; action?: ReactNode; children: ReactNode };

export function Notice({ tone = "neutral", action, children }: Props) {
  const Icon = ICONS[tone];
  return (
    <div
      role={tone === "danger" ? "alert" : "note"}
      className={clsx(
        "flex items-start gap-2.5 rounded-lg border border-current/15 px-3 py-2.5",
        TONES[tone],
      )}
    >
      <Icon className="mt-0.5 size-4 shrink-0" />
      <div className="wrap-anywhere min-w-0 flex-1">{children}</div>
      {action && <div className="-my-1">{action}</div>}
    </div>
  );
}
