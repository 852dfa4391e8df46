import type { Palette } from "./palette";

/** Of #rrggbb, or of #rgb, to which the build shortens what it can. */
function channels(hex: string): number[] {
  const digits = hex.slice(1).match(hex.length > 4 ? /../g : /./g) ?? [];
  return digits.map((each) => Number.parseInt(each, 16) / (16 ** each.length - 1));
}

/** WCAG's relative luminance. */
function luminance(colour: number[]): number {
  const [r = 0, g = 0, b = 0] = colour.map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}

type Colours = Pick<Palette, "sunken" | "accent" | "ink" | "surface">;

/** The ends of a heat map's scale. */
export const shades = (palette: Colours) => [palette.sunken, palette.accent];

/** The colour for text on the shade that lies this far along the scale, from 0 to 1. */
export function inkOnShade(palette: Colours, along: number): string {
  const [from = [], to = []] = shades(palette).map(channels);
  const ground = luminance(from.map((start, n) => start + along * ((to[n] ?? 0) - start)));
  const [darker, lighter] = [palette.ink, palette.surface].sort(
    (a, b) => luminance(channels(a)) - luminance(channels(b)),
  );
  // Above WCAG's even point of 0.18, because thin light figures read better on a middle shade.
  return (ground > 0.25 ? darker : lighter) ?? palette.ink;
}
