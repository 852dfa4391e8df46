import { useId } from "react";
import type { Machine } from "@/api/types";
import { percent } from "@/lib/format";
import { type Edge, edgesOf } from "./machine-edges";
import { isMemoryOne, MemoryOneDiagram } from "./memory-one-diagram";
import { StateTable } from "./state-table";

const MOST_DRAWN = 5;
const NODE = { width: 84, height: 52 };
const PITCH = 148;
const FIRST_X = 92;

const centre = (state: number) => FIRST_X + state * PITCH;

/** States stand in a row. Loops and forward arrows go above it, and arrows back go below. */
function route({ from, to }: Edge) {
  const [x1, x2] = [centre(from), centre(to)];
  const span = Math.abs(to - from);
  if (span === 0) {
    const y = -NODE.height / 2;
    return { d: `M${x1 - 12} ${y}c-16 -38 40 -38 24 -2`, x: x1, y: y - 38 };
  }
  const way = Math.sign(to - from);
  const x = (x1 + x2) / 2;
  if (span === 1) {
    const [start, end] = [x1 + (way * NODE.width) / 2, x2 - way * (NODE.width / 2 + 2)];
    return { d: `M${start} ${-way * 8}Q${x} ${-way * 18} ${end} ${-way * 8}`, x, y: -way * 24 };
  }
  const edge = (-way * NODE.height) / 2;
  const rise = -way * ((way > 0 ? 34 : -14) + span * 28);
  // Longer arrows land nearer the middle of a state, so that they nest and do not cross.
  const inset = way * (way > 0 ? 40 - span * 4 : 44 - span * 12);
  const [start, end] = [x1 + inset, x2 - inset];
  return {
    d: `M${start} ${edge}C${start} ${edge + rise} ${end} ${edge + rise} ${end} ${edge - way * 2}`,
    x,
    y: edge + rise * 0.75 - way * 9,
  };
}

type Props = {
  machine: Machine;
  /** The state that play is in. */
  active?: number;
  /** Without the caption. */
  bare?: boolean;
};

export const isDrawn = (machine: Machine) => machine.states.length <= MOST_DRAWN;

/** Any policy: a diagram while that stays readable, else a table. */
export function StateDiagram({ machine, active, bare }: Props) {
  const arrow = useId();
  if (!isDrawn(machine)) return <StateTable machine={machine} />;
  if (isMemoryOne(machine)) return <MemoryOneDiagram machine={machine} active={active} bare={bare} />;

  const edges = edgesOf(machine).map((edge) => ({ ...edge, ...route(edge) }));
  const top = Math.min(-30, ...edges.map((edge) => edge.y)) - 10;
  const height = Math.max(32, ...edges.map((edge) => edge.y)) + 10 - top;
  const width = centre(machine.states.length - 1) + FIRST_X;
  const told = edges.map(
    ({ from, to, label }) => `${machine.states[from]?.name} goes to ${machine.states[to]?.name} on ${label}`,
  );
  return (
    <figure className="flex min-h-0 flex-1 flex-col items-center justify-center gap-3">
      <svg
        role="img"
        aria-label={`State diagram: ${told.join("; ")}`}
        viewBox={`0 ${top} ${width} ${height}`}
        className="min-h-0 w-full"
        style={{ maxWidth: `${width / 12}em` }}
        textAnchor="middle"
        // A longer row is drawn smaller, so its labels start larger.
        fontSize={machine.states.length > 3 ? 14 : 11}
      >
        <marker id={arrow} viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" orient="auto">
          <path d="M0 0L8 4L0 8z" className="fill-muted" />
        </marker>
        {active !== undefined && machine.states.length > 1 && (
          <rect
            x={centre(active) - NODE.width / 2 - 9}
            y={-NODE.height / 2 - 9}
            width={NODE.width + 18}
            height={NODE.height + 18}
            rx="14"
            className="fill-accent-soft stroke-2 stroke-accent"
          />
        )}
        <g className="fill-none stroke-muted" strokeWidth="1.2" markerEnd={`url(#${arrow})`}>
          <path d={`M14 0H${FIRST_X - NODE.width / 2 - 2}`} />
          {edges.map(({ d }) => (
            <path key={d} d={d} />
          ))}
        </g>
        <text x="26" y="-8" className="fill-muted">
          start
        </text>
        {edges.map(({ d, x, y, label }) => (
          <text
            key={d}
            x={x}
            y={y + 4}
            className="fill-ink stroke-4 stroke-surface font-medium [paint-order:stroke]"
          >
            {label}
          </text>
        ))}
        {machine.states.map((state, index) => (
          <Node key={centre(index)} x={centre(index)} {...state} />
        ))}
      </svg>
      <figcaption hidden={bare} className="max-w-md text-center text-muted text-xs">
        A state shows what is played in it. An arrow is followed after the opponent’s move on its label
        {edges.some(({ label }) => /[CD]{2}/.test(label)) && "; a pair such as CD gives the own move first"}.
      </figcaption>
    </figure>
  );
}

function Node({ x, name, cooperate }: Machine["states"][number] & { x: number }) {
  const look =
    cooperate === 1
      ? { move: "C", box: "fill-cooperate", text: "fill-on-cooperate", radius: NODE.height / 2 }
      : cooperate === 0
        ? { move: "D", box: "fill-defect", text: "fill-on-defect", radius: 7 }
        : {
            move: `${percent(cooperate)} C`,
            box: "fill-sunken stroke-line-strong",
            text: "fill-ink",
            radius: 16,
          };
  const box = { ...NODE, x: -NODE.width / 2, y: -NODE.height / 2, rx: look.radius };
  return (
    <g transform={`translate(${x})`} className={look.text}>
      <title>{name}</title>

      <rect {...box} className={look.box} />
      <text y="-2" className="font-semibold text-[16px]">
        {look.move}
      </text>
      <text y="14">{name.length > 10 ? `${name.slice(0, 9)}…` : name}</text>
    </g>
  );
}
