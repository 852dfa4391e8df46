import { ChevronLeft, ChevronRight, Pause, Play, RotateCcw, SkipForward } from "lucide-react";
import { MoveStrip } from "@/components/moves/move-strip";
import { IconButton } from "@/components/ui/button";
import { Select } from "@/components/ui/select";
import type { Ribbon } from "./move-ribbons";
import { type Playback, SPEEDS } from "./use-playback";

type Props = { playback: Playback; traces: Ribbon[]; length: number | undefined };

export function PlaybackControls({ playback, traces, length = 0 }: Props) {
  const { round, available, playing, seek } = playback;
  const span = Math.max(1, length, available);
  return (
    <div className="flex flex-wrap items-center gap-x-4 gap-y-2 border-t px-3 py-2.5">
      <div className="flex gap-0.5">
        <IconButton label="Replay from the start" icon={RotateCcw} onClick={playback.replay} />
        <IconButton label="Step back" icon={ChevronLeft} onClick={() => seek(round - 1)} />
        <IconButton
          label={playing ? "Pause" : "Play"}
          icon={playing ? Pause : Play}
          variant="primary"
          onClick={playback.toggle}
        />
        <IconButton label="Step forward" icon={ChevronRight} onClick={() => seek(round + 1)} />
        <IconButton label="Skip to the latest round" icon={SkipForward} onClick={playback.skipToLatest} />
      </div>
      <div className="relative flex flex-1 flex-col gap-0.5 rounded-xs outline-accent outline-offset-4 has-focus-visible:outline-2 max-sm:order-first max-sm:mx-1 max-sm:my-1 max-sm:basis-full">
        {traces.map(({ name, moves }) => (
          <MoveStrip key={name} moves={moves} length={span} />
        ))}
        <div
          className="absolute -inset-y-1 w-[3px] -translate-x-1/2 rounded-full bg-ink ring-2 ring-surface"
          style={{ left: `${(100 * round) / span}%` }}
        />
        <input
          type="range"
          aria-label="Round on show"
          min={0}
          max={span}
          value={round}
          onChange={({ target }) => seek(target.valueAsNumber)}
          className="absolute -inset-x-2 -inset-y-1 cursor-ew-resize opacity-0"
        />
      </div>
      <Select
        aria-label="Rounds a second"
        value={playback.speed}
        onChange={(speed) => playback.setSpeed(Number(speed))}
        className="ml-auto w-26"
      >
        {SPEEDS.map((speed) => (
          <option key={speed} value={speed}>
            {speed} / s
          </option>
        ))}
      </Select>
    </div>
  );
}
