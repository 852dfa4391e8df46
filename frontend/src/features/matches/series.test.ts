import { expect, test } from "vitest";
import { plotted, rollingCooperation } from "./series";

test("rolling cooperation covers the rounds so far until the window is full", () => {
  expect(rollingCooperation("CDDCCC", 3)).toEqual([1, 1 / 2, 1 / 3, 1 / 3, 2 / 3, 1]);
});

test.each([1, 500, 501, 10_000])(
  "%i rounds are plotted by at most 501 true points, ends included",
  (rounds) => {
    const points = plotted(Array.from({ length: rounds }, (_, index) => 3 * (index + 1)));
    expect(points.length).toBeLessThanOrEqual(501);
    expect([points[0]?.[0], points.at(-1)?.[0]]).toEqual([1, rounds]);
    expect(points.filter(([round, value]) => value !== 3 * round)).toEqual([]);
  },
);
