import AxeBuilder from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

// The last is how tests start, so a test can go on after an audit.
const LOOKS = [
  { theme: "dark", width: 375 },
  { theme: "light", width: 1280 },
];

/** In each theme and at each width: no serious axe violation, and nothing wider than the window. */
export async function audit(page: Page) {
  for (const { theme, width } of LOOKS) {
    await page.setViewportSize({ width, height: 900 });
    await page.evaluate((chosen) => document.documentElement.setAttribute("data-theme", chosen), theme);
    await expect
      .poll(() => page.evaluate(() => document.documentElement.scrollWidth))
      .toBeLessThanOrEqual(width);
    const { violations } = await new AxeBuilder({ page })
      .setLegacyMode()
      .options({ resultTypes: ["violations"] })
      .analyze();
    const serious = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
      );
    expect(serious, `${theme} theme at ${width} px`).toEqual([]);
  }
}
