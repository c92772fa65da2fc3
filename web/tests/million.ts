// How long the first view of a million nodes takes, from a new browser with nothing cached.

import { spawnSync } from "node:child_process";
import { loadavg } from "node:os";
import { BINARY } from "./server";
import { button, card, expect, MODEL, test } from "./support";

const NODES = 1_111_111;
const LIMIT_MS = 2000;

test("the first view of a million nodes draws within 2 s", async ({ server, open }) => {
  await server.putModel(MODEL);
  const rows = Array.from({ length: NODES }, (_, n) => {
    return `t${n},Task ${n},1,${n === 0 ? "" : `t${Math.floor((n - 1) / 10)}`}`;
  });
  const input = `id,title,effort,parent\n${rows.join("\n")}\n`;
  const imported = spawnSync(BINARY, ["import", "-", "--type", "task", "--url", server.url], {
    input,
  });
  expect(imported.status, String(imported.stderr)).toBe(0);

  for (const view of ["the server's first listing", "second browser", "third browser"]) {
    const page = await open();
    const drawn = await page.waitForFunction(
      () =>
        document.querySelector(".card") && document.querySelector(".arrow") && performance.now(),
    );
    const milliseconds = Math.round(Number(await drawn.jsonValue()));
    await expect(card(page, "t0")).toContainText("1,111,111");
    console.log(`first view, ${view}: ${milliseconds} ms, at a load of ${loadavg()[0]}`);
    expect.soft(milliseconds).toBeLessThan(LIMIT_MS);
    await page.close();
  }

  const page = await open("#/tables?order=-total");
  await expect(button(page, "t0").first()).toBeVisible();
  await page.getByRole("combobox", { name: "Find a node" }).fill("task 999999");
  await expect(page.getByRole("option", { name: /t999999/ })).toBeVisible();
});
