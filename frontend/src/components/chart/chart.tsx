import { useEffect, useEffectEvent, useRef, useState } from "react";
import { ErrorState } from "@/components/ui/states";
import { useTheme } from "@/hooks/use-theme";
import { useWidth } from "@/hooks/use-width";
import type { mount } from "./engine";
import type { Figure, Point } from "./figure";
import { readPalette } from "./palette";

export type ChartProps = {
  /** Redrawn whenever its identity changes, so memoise it. */
  figure: Figure;
  /** For a figure that has none of its own. */
  height?: number | string;
  /** On a narrower screen the chart scrolls sideways. */
  minWidth?: number;
  fontSize?: number;
  onPick?: (point: Point) => void;
};

export function Chart({
  label,
  figure,
  height = 260,
  minWidth,
  fontSize = 12,
  onPick,
}: ChartProps & { label: string }) {
  const element = useRef<HTMLDivElement>(null);
  const width = useWidth(element);
  const theme = useTheme();
  const live = useRef<ReturnType<typeof mount>>(undefined);
  const [failed, setFailed] = useState(false);
  const pick = useEffectEvent((point: Point) => onPick?.(point));
  const showLatest = useEffectEvent(() => live.current?.show(figure));

  useEffect(() => {
    let wanted = true;
    // Labels are measured when they are laid out, so the font must be there first.
    Promise.all([import("./engine"), document.fonts.ready]).then(
      ([engine]) => {
        if (!wanted || !element.current) return;
        live.current = engine.mount(element.current, readPalette(theme), fontSize);
        live.current.onPick(pick);
        showLatest();
      },
      () => setFailed(true),
    );
    return () => {
      wanted = false;
      live.current?.dispose();
      live.current = undefined;
    };
  }, [theme, fontSize]);

  useEffect(() => {
    live.current?.show(figure);
  }, [figure]);

  if (failed) return <ErrorState error="The chart's code did not load." onRetry={() => location.reload()} />;
  return (
    <div className="overflow-x-auto" tabIndex={minWidth ? 0 : undefined}>
      <div
        ref={element}
        role="img"
        aria-label={label}
        className="overflow-hidden"
        style={{ height: figure.height?.(width) ?? height, minWidth }}
      />
    </div>
  );
}
