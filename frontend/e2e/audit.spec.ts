import { expect } from "@playwright/test";
import { press } from "./support/actions";
import { audit } from "./support/audit";
import { MODEL, test } from "./support/fixtures";

test("replies are labelled blind, across a reload and a second window, and then scored", async ({
  page,
  context,
  request,
  model,
}) => {
  model.script = ({ round }) => `C\n<b>Round ${round}</b>`;
  const design = { agents: ["strategy-free"], opponents: ["tft"], replicates: 1, game: { rounds: 4 } };
  const { id } = await (
    await request.post("/api/v1/experiments", { data: { ...design, llm: MODEL } })
  ).json();
  const read = async (path: string) => (await request.get(`/api/v1/experiments/${id}${path}`)).json();
  await expect.poll(async () => (await read("")).status).toBe("completed");
  const reply = page.getByRole("region", { name: "Reply", exact: true });
  async function type(key: string, place: number) {
    await expect(page.getByRole("heading", { name: `Reply ${place} of 4` })).toBeVisible();
    await expect(reply).toContainText("<b>Round");
    await page.keyboard.press(key);
  }

  await page.goto(`/experiments/${id}?tab=audit`);
  await page.getByRole("link", { name: "Start an audit" }).click();
  await press(page, "Draw");
  await type("d", 1);
  await type("ArrowLeft", 2);
  await expect(page.getByRole("button", { name: "Defect" })).toHaveAttribute("aria-pressed", "true");
  await type("c", 1);
  await type("n", 2);
  await expect.poll(async () => (await read("/results")).audit?.labelled).toBe(2);
  await page.reload();
  await expect(page.getByText("2 labelled")).toBeVisible();
  await audit(page);

  const second = await context.newPage();
  await second.goto(`/experiments/${id}?tab=audit`);
  await expect(second.getByText("2 of 4 labelled")).toBeVisible();
  await expect(second.getByText("Invented move")).toHaveCount(0);
  await second.getByRole("link", { name: "Go on labelling" }).click();
  const buffer = Buffer.from(`item;move\n${(await read("/audit")).items[3].code};c`);
  await second
    .getByLabel("Drop the filled sheet")
    .setInputFiles({ name: "s.csv", mimeType: "text/csv", buffer });
  await expect(second.getByText("1 new, 0 changed")).toBeVisible();
  await second.close();

  await page.getByRole("button", { name: "Cooperate" }).click();
  await type("ArrowRight", 4);
  await expect(page.getByText("Every reply is labelled")).toBeVisible();
  await page.getByRole("link", { name: "See the error rate" }).click();
  await expect(page.getByRole("row", { name: "opens with the move 25.0%" })).toBeVisible();
  await page.getByRole("tab", { name: "Design and quality" }).click();
  await expect(page.getByRole("figure", { name: "Methods paragraph" })).toContainText("1 invented");
  await page.getByRole("tab", { name: "Audit" }).click();
  await page.getByRole("link", { name: /^Match \d+, round/ }).click();
  await expect(page.getByRole("dialog")).toContainText("<b>Round");
});
