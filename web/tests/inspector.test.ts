import { button, card, expect, input, inspector, loadPlan, put, shownOn, test } from "./support";

test("a conflict shows both values, and loses no typing", async ({ server, open }) => {
  await loadPlan(server);
  const ann = await open("#/graph?node=pack");
  const ben = await open("#/graph?node=pack");
  await input(ann, "effort").fill("5");
  await input(ann, "status").selectOption("done");
  await expect(card(ann, "pack").getByText("editing")).toBeVisible();
  await input(ben, "effort").fill("6");
  await input(ben, "title").fill("Pack and label");
  await expect(ben.getByText("Somebody else is editing")).toBeVisible();

  await button(inspector(ann), "Save").click();
  await expect(ben.getByRole("group", { name: "Theirs" })).toContainText("5");
  await expect(ben.getByRole("group", { name: "Yours" })).toContainText("6");
  await expect(input(ben, "title")).toHaveValue("Pack and label");
  await expect(button(inspector(ben), "Save")).toBeDisabled();

  await button(ben, "Keep mine").click();
  await button(inspector(ben), "Save").click();
  await expect(input(ann, "effort")).toHaveValue("6");
  const { fields } = await server.node("pack");
  expect(fields).toMatchObject({ effort: 6, title: "Pack and label", status: "done" });
});

test("a conflict that the page learns of only by saving overwrites nothing", async ({
  server,
  open,
}) => {
  await loadPlan(server);
  const page = await open("#/graph?node=pack");
  const { hold, release } = await server.hold("pack");
  await input(page, "effort").fill("6");
  await page.route("**/read?*", (route) => route.abort());
  await page.waitForEvent("requestfailed");
  await server.apply({ ...put("pack", { effort: 5 }), hold });
  await release();
  await page.route("**/actions", async (route) => {
    await page.unroute("**/read?*");
    await route.continue();
  });
  await button(inspector(page), "Save").click();
  await button(page, "Use theirs").click();
  await expect(input(page, "effort")).toHaveValue("5");
  expect((await server.node("pack")).fields.effort).toBe(5);
});

test("a hold is renewed, and released on save, close and leaving", async ({ server, open }) => {
  await loadPlan(server);
  const page = await open("#/graph?node=pack");
  const flags = () => expect.poll(async () => (await server.node("pack")).flags);
  const renewal = page.waitForResponse(
    (reply) => reply.url().endsWith("/hold") && !!reply.request().postData()?.includes('"hold"'),
  );
  await input(page, "price").fill("12345678901234567890.123456789012");
  expect((await renewal).status()).toBe(200);

  // A hold would also run out by itself, so each release is watched for.
  const releases = async (step: () => Promise<unknown>) => {
    await flags().toEqual(["held"]);
    await Promise.all([page.waitForRequest((sent) => sent.method() === "DELETE"), step()]);
    await flags().toEqual([]);
  };
  await releases(() => button(page, "Close the inspector").click());
  await button(card(page, "pack"), "Pack").click();
  await releases(() => button(inspector(page), "Save").click());
  await expect(input(page, "price")).toHaveValue("12345678901234567890.123456789012");
  await input(page, "effort").fill("1,5");
  await button(inspector(page), "Save").click();
  await expect(inspector(page).getByRole("alert")).toContainText("effort: expected a number");
  await releases(() => page.evaluate(() => dispatchEvent(new Event("pagehide"))));
});

test("links are added and removed, actions run, and nodes come and go", async ({
  server,
  open,
}) => {
  await loadPlan(server);
  const page = await open("#/graph?show=launch,pack,print&node=pack");
  const dialog = page.getByRole("dialog");
  await button(page, "Link after").click();
  await page.keyboard.type("print");
  await dialog.getByRole("option", { name: /Print the leaflets/ }).click();
  await dialog.getByLabel("gap").fill("3");
  await button(dialog, "Link").click();
  await expect(page.getByRole("img", { name: "pack after print" })).toBeAttached();
  await expect(button(page, "gap 3")).toBeVisible();
  await button(page, "Unlink box").click();
  await expect(shownOn(page, "launch", "total")).toHaveText("7");

  for (const price of ["19.99", "5"]) {
    await expect(dialog).toHaveCount(0);
    await button(inspector(page), "finish").click();
    await dialog.getByLabel("price").fill(price);
    await page.keyboard.press("Enter");
    await expect(input(page, "status")).toHaveValue("done");
  }
  await expect(dialog.getByRole("alert")).toContainText("status == 'open'");
  await page.keyboard.press("Escape");
  await expect(input(page, "price")).toHaveValue("19.99");

  await button(page, "Delete this node").click();
  await button(dialog, "Delete").click();
  await expect(shownOn(page, "launch", "total")).toHaveText("3");
  await button(page, "New node").click();
  await page.keyboard.type("ship");
  await dialog.getByLabel("effort").fill(".5");
  await button(dialog, "Create").click();
  await expect(shownOn(page, "ship", "total")).toHaveText("0.5");
});

test("why a value is so is a tree to click through, also into another space", async ({
  server,
  open,
}) => {
  await loadPlan(server);
  await server.applyIn(
    "depot",
    put("van", { effort: 16 }, { parent: { to: "pack", space: "main" } }),
  );
  const page = await open("#/graph?show=launch&node=launch");
  await button(inspector(page), "total 31").click();
  const why = inspector(page).locator(".why");
  await expect(why).toContainText("= effort + sum(children.total)");
  await button(why, "Why total of pack").click();
  await button(why, "Why total of van").click();
  await expect(why.nth(2).getByRole("listitem")).toHaveText("effort16");
  await button(why, "van").click();
  await input(page, "effort").fill("32");
  await page.keyboard.press("Enter");
  await expect(card(page, "van")).toContainText("in depot");
  await expect(shownOn(page, "launch", "total")).toHaveText("47");
});
