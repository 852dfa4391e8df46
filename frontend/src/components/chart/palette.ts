import type { Theme } from "@/hooks/use-theme";

export type Palette = ReturnType<typeof readPalette>;

/** A theme's colours from the style sheet, whichever theme is showing. */
export function readPalette(theme: Theme) {
  const probe = document.body.appendChild(document.createElement("div"));
  probe.dataset.theme = theme;
  const style = getComputedStyle(probe);
  const token = (name: string) => style.getPropertyValue(`--${name}`).trim();
  const palette = {
    surface: token("surface"),
    sunken: token("sunken"),
    line: token("line"),
    lineStrong: token("line-strong"),
    ink: token("ink"),
    muted: token("muted"),
    accent: token("accent"),
    cooperate: token("cooperate"),
    defect: token("defect"),
    series: token("series").split(/,\s*/),
  };
  probe.remove();
  return palette;
}
