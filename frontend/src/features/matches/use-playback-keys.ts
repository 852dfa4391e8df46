import { useEffect, useEffectEvent } from "react";
import type { Playback } from "./use-playback";

/** Space plays and pauses, and the arrows step, wherever the focused control has no use for the key. */
export function usePlaybackKeys(playback: Playback, enabled: boolean) {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const target = event.target as Element;
    if (!enabled || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.closest("input, select, textarea, [role=tablist]")) return;
    if (event.key === " " && !target.closest("button, summary")) playback.toggle();
    else if (event.key === "ArrowLeft") playback.seek(playback.round - 1);
    else if (event.key === "ArrowRight") playback.seek(playback.round + 1);
    else return;
    event.preventDefault();
  });
  useEffect(() => {
    window.addEventListener("keydown", onKey);
    return () => window.removeEventListener("keydown", onKey);
  }, []);
}
