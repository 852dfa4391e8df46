import { useId } from "react";
import type { Machine } from "@/api/types";
import { percent } from "@/lib/format";
import { edgesOf } from "./machine-edges";
import { layoutOf, MOST_IN_A_RING, MOST_IN_A_ROW, NODE } from "./machine-layout";
import { isMemoryOne, MemoryOneDiagram } from "./memory-one-diagram";
import { StateTable } from "./state-table";

const START_ARROW = 36;

type Props = {
  machine: Machine;
  /** The state that play is in. */
  active?: number;
  /** Without the caption. */
  bare?: boolean;
};

/** Whether a machine has few enough states for a diagram. */
export const isDrawn = ({ states }: Machine) => states.length <= MOST_IN_A_RING;

/** Whether its diagram is one low row, which fits anywhere. */
export const isCompact = (machine: Machine) => machine.states.length <= MOST_IN_A_ROW || isMemoryOne(machine);

/** Any policy in full: a diagram while that stays readable, and a table once it is more than a row. */
export function RuleView({ machine }: { machine: Machine }) {
  return (
    <>
      {isDrawn(machine) && <StateDiagram machine={machine} />}
      {machine.states.length > MOST_IN_A_ROW && <StateTable machine={machine} />}
    </>
  );
}

export function StateDiagram({ machine, active, bare }: Props) {
  const arrow = useId();
  if (isMemoryOne(machine)) return <MemoryOneDiagram machine={machine} active={active} bare={bare} />;

  const { centre, route } = layoutOf(machine.states.length);
  const nodes = machine.states.map((state, index) => ({ ...state, ...centre(index) }));
  const edges = edgesOf(machine).map((edge) => ({ ...edge, ...route(edge) }));
  const entry = centre(0).x - NODE.width / 2 - 2;
  const reach = (side: (point: { x: number; y: number }) => number, ofNode: number, ofLabel: number) =>
    Math.max(...nodes.map((node) => side(node) + ofNode), ...edges.map((edge) => side(edge) + ofLabel));
  const [left, top] = [-reach(({ x }) => -x, 92, 36), -reach(({ y }) => -y, 40, 10)];
  const [width, height] = [reach(({ x }) => x, 92, 36) - left, reach(({ y }) => y, 42, 10) - top];
  const told = edges.map(
    ({ from, to, label }) => `${machine.states[from]?.name} goes to ${machine.states[to]?.name} on ${label}`,
  );
  return (
    <figure className="flex min-h-0 flex-1 flex-col items-center justify-center gap-3">
      <svg
        role="img"
        aria-label={`State diagram: ${told.join("; ")}`}
        viewBox={`${left} ${top} ${width} ${height}`}
        className="min-h-0 w-full"
        style={{ maxWidth: `${width / 12}em` }}
        textAnchor="middle"
        // A larger machine is drawn smaller, so its labels start larger.
        fontSize={machine.states.length > 3 ? 14 : 11}
      >
        <marker id={arrow} viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" orient="auto">
          <path d="M0 0L8 4L0 8z" className="fill-muted" />
        </marker>
        {active !== undefined && machine.states.length > 1 && (
          <rect
            x={centre(active).x - NODE.width / 2 - 9}
            y={centre(active).y - NODE.height / 2 - 9}
            width={NODE.width + 18}
            height={NODE.height + 18}
            rx="14"
            className="fill-accent-soft stroke-2 stroke-accent"
          />
        )}
        <g className="fill-none stroke-muted" strokeWidth="1.2" markerEnd={`url(#${arrow})`}>
          <path d={`M${entry - START_ARROW} 0H${entry}`} />
          {edges.map(({ d }) => (
            <path key={d} d={d} />
          ))}
        </g>
        <text x={entry - 26} y="-8" className="fill-muted">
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
        {nodes.map((node) => (
          <Node key={`${node.x} ${node.y}`} {...node} />
        ))}
      </svg>
      <figcaption hidden={bare} className="max-w-md text-center text-muted text-xs">
        A state shows what is played in it. An arrow is followed after the opponent’s move on its label
        {edges.some(({ label }) => /[CD]{2}/.test(label)) && "; a pair such as CD gives the own move first"}.
      </figcaption>
    </figure>
  );
}

function Node({ x, y, name, cooperate }: Machine["states"][number] & { x: number; y: number }) {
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
    <g transform={`translate(${x} ${y})`} className={look.text}>
      <title>{name}</title>
      <rect {...box} className={look.box} />
      <text y="-2" className="font-semibold text-[16px]">
        {look.move}
      </text>
      <text y="14" fontSize={name.length > 9 ? 11 : undefined}>
        {name.length > 12 ? `${name.slice(0, 11)}…` : name}
      </text>
    </g>
  );
}
