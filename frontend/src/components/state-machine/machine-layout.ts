import type { Edge } from "./machine-edges";

export const NODE = { width: 84, height: 52 };
export const MOST_IN_A_ROW = 5;
export const MOST_IN_A_RING = 16;

type Point = { x: number; y: number };

/** An arrow's path, and the place of its label. */
type Route = Point & { d: string };

/** Where a diagram's states stand and how its arrows run. The first state has room at its left. */
export type Layout = { centre: (state: number) => Point; route: (edge: Edge) => Route };

/** Places this many states: a few in a row, and more in a ring. */
export const layoutOf = (states: number): Layout => (states <= MOST_IN_A_ROW ? ROW : ring(states));

const PITCH = 148;

/** Loops and forward arrows go above the row, and arrows back go below. */
const ROW: Layout = {
  centre: (state) => ({ x: state * PITCH, y: 0 }),
  route({ from, to }) {
    const [x1, x2] = [from * PITCH, to * PITCH];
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
  },
};

const along = (from: Point, angle: number, length: number): Point => ({
  x: from.x + Math.cos(angle) * length,
  y: from.y + Math.sin(angle) * length,
});

const heading = (from: Point, to: Point) => Math.atan2(to.y - from.y, to.x - from.x);

const at = (...points: Point[]) => points.map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`).join(" ");

/** Just outside a state's box, seen from its centre. A superellipse lies between a C's pill and a D's corners. */
function rim(centre: Point, angle: number): Point {
  const [across, down] = [Math.cos(angle) / (NODE.width / 2), Math.sin(angle) / (NODE.height / 2)];
  return along(centre, angle, 3 + (across ** 4 + down ** 4) ** -0.25);
}

/** Clockwise from the left. Loops point outwards, and an arrow bends to its left, clear of the one coming back. */
function ring(states: number): Layout {
  const radius = 66 / Math.sin(Math.PI / states);
  const bearing = (state: number) => Math.PI * (1 + (2 * state) / states);
  function centre(state: number) {
    const { x, y } = along({ x: 0, y: 0 }, bearing(state), radius);
    return { x: x * 1.25, y: y * 0.9 }; // states are wider than high
  }
  function loop(state: number): Route {
    const angle = bearing(state) + (state === 0 ? Math.PI / 2.6 : 0); // clear of the start arrow
    const [start, end] = [rim(centre(state), angle - 0.3), rim(centre(state), angle + 0.3)];
    return {
      d: `M${at(start)}C${at(along(start, angle - 0.4, 38), along(end, angle + 0.4, 38), end)}`,
      ...along(rim(centre(state), angle), angle, 36),
    };
  }
  function route({ from, to }: Edge): Route {
    if (from === to) return loop(from);
    const [here, there] = [centre(from), centre(to)];
    const middle = { x: (here.x + there.x) / 2, y: (here.y + there.y) / 2 };
    const bend = along(middle, heading(here, there) - Math.PI / 2, 22);
    const [start, end] = [rim(here, heading(here, bend)), rim(there, heading(there, bend))];
    // Arrows cross in the middle of the ring, so a label stays near the state that its arrow leaves.
    const t = Math.min(0.45, 40 / Math.hypot(end.x - start.x, end.y - start.y));
    const on = (axis: keyof Point) =>
      (1 - t) ** 2 * start[axis] + 2 * t * (1 - t) * bend[axis] + t ** 2 * end[axis];
    return { d: `M${at(start)}Q${at(bend, end)}`, x: on("x"), y: on("y") };
  }
  return { centre, route };
}
