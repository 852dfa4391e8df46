import { readFileSync } from "node:fs";
import { expect, type Page } from "@playwright/test";

export const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

export const expectRound = (page: Page, text: string | RegExp) =>
  expect(page.getByTestId("round")).toHaveText(text);

/** The file that a button gives. */
export async function downloaded(page: Page, name: string) {
  const download = page.waitForEvent("download");
  await press(page, name);
  return readFileSync(await (await download).path());
}
