import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, type Page } from "@playwright/test";
import type Axe from "axe-core";

declare const axe: typeof Axe & { _audit: { rules: { id: string; impact: Axe.ImpactValue }[] } };

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

// The last is how tests start, so a test can go on after an audit.
const LOOKS = [
  { theme: "dark", width: 375 },
  { theme: "light", width: 1280 },
];

/** Runs in the page. A violation has its rule's impact, so the milder rules need not run. */
async function seriousViolations() {
  const mild = axe._audit.rules.filter(({ impact }) => impact === "minor" || impact === "moderate");
  const rules = Object.fromEntries(mild.map(({ id }) => [id, { enabled: false }]));
  const { violations } = await axe.run({ resultTypes: ["violations"], rules });
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
  );
}

/** In each theme and at each width: no serious axe violation, and nothing wider than the window. */
export async function audit(page: Page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(`${AXE};undefined`);
  for (const { theme, width } of LOOKS) {
    await page.setViewportSize({ width, height: 900 });
    await page.evaluate((chosen) => document.documentElement.setAttribute("data-theme", chosen), theme);
    await expect
      .poll(() => page.evaluate(() => document.documentElement.scrollWidth))
      .toBeLessThanOrEqual(width);
    expect(await page.evaluate(seriousViolations), `${theme} theme at ${width} px`).toEqual([]);
  }
}
