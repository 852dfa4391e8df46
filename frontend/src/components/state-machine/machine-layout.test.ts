import { expect, test } from "vitest";
import { layoutOf, MOST_IN_A_RING, NODE } from "./machine-layout";

test("at every size that is drawn, no state or label lies on another state", () => {
  for (let count = 1; count <= MOST_IN_A_RING; count++) {
    const { centre, route } = layoutOf(count);
    const states = [...Array(count).keys()];
    const near = ({ x, y }: { x: number; y: number }, reach: number) =>
      states.filter(
        (state) =>
          Math.abs(centre(state).x - x) < NODE.width * reach &&
          Math.abs(centre(state).y - y) < NODE.height * reach,
      );
    for (const from of states) {
      expect(near(centre(from), 1)).toEqual([from]);
      const hidden = states.filter((to) => near(route({ from, to, label: "C" }), 0.5).length > 0);
      expect(hidden, `labels from state ${from} of ${count}`).toEqual([]);
    }
  }
});
