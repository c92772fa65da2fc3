import type { Page } from "@playwright/test";
import { button, expect, loadPlan, test } from "./support";

async function replaceLine(page: Page, start: RegExp, text: string) {
  await page.locator(".cm-line").filter({ hasText: start }).click();
  await page.keyboard.press("End");
  await page.keyboard.press("Shift+Home");

  await page.keyboard.type(text);
}

test("an empty server leads to a first model", async ({ open }) => {
  const page = await open();
  await page.getByRole("link", { name: "Write the model" }).click();
  await button(page, "Start from an example").click();
  await button(page, "Review the change").click();
  await button(page, "Apply").click();
  await expect(page.getByText("This model is in force")).toBeVisible();
  await page.getByRole("link", { name: "Graph" }).click();
  await expect(page.getByText("This space has no nodes yet")).toBeVisible();
});

test("a mistake shows in place, and a change shows what it recomputes and drops", async ({
  server,
  open,
}) => {
  await loadPlan(server);
  const page = await open("#/model");
  await replaceLine(page, /^total/, 'total = "2 * effort + sum(children.totl)"');
  await expect(page.locator(".cm-wrong")).toHaveText("totl");
  await expect(page.locator("[data-mistake]")).toHaveAttribute("data-mistake", /mean 'total'/);
  await expect(button(page, "Review the change")).toBeDisabled();

  await replaceLine(page, /^total/, 'total = "2 * effort + sum(children.total)"');
  await replaceLine(page, /^title/, "# no title");
  await page.reload();
  await button(page, "Review the change").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("cell")).toHaveText(["task.total", "4"]);
  await expect(dialog.getByRole("alert")).toContainText("title");
  await expect(button(dialog, "Drop the data and apply")).toBeDisabled();
  expect((await server.node("launch")).fields).toMatchObject({ title: "Launch", total: 15 });

  await dialog.getByRole("checkbox").check();
  await button(dialog, "Drop the data and apply").click();
  await expect(page.getByText("This model is in force")).toBeVisible();
  const { fields } = await server.node("launch");
  expect([fields.title, fields.total]).toEqual([undefined, 30]);
});
