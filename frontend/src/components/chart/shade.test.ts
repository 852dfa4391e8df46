import { expect, test } from "vitest";
import { inkOnShade } from "./shade";

const LIGHT = { sunken: "#f1f1ed", accent: "#0b6e63", ink: "#1a1e22", surface: "#fff" };
const DARK = { sunken: "#1f2428", accent: "#52cbb9", ink: "#e8ebed", surface: "#171b1e" };

test("text turns over from ink to the surface's colour along the scale, in both themes", () => {
  const inks = (palette: typeof LIGHT) => [0, 0.6, 0.75, 1].map((along) => inkOnShade(palette, along));
  expect(inks(LIGHT)).toEqual([LIGHT.ink, LIGHT.ink, LIGHT.surface, LIGHT.surface]);
  expect(inks(DARK)).toEqual([DARK.ink, DARK.ink, DARK.surface, DARK.surface]);
});
