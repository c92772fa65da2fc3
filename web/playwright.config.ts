import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

const chromium =
  process.env.CHROMIUM ??
  (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find((file) => existsSync(file));
if (!chromium) throw new Error("There is no chromium on the PATH. Install it, or set CHROMIUM.");

export default defineConfig({
  testDir: "tests",
  outputDir: "../build/web/results",
  reporter: "list",
  workers: 1,
  // These end a hung test. They are no measure of speed.
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: {
    viewport: { width: 1366, height: 768 },
    actionTimeout: 30_000,
    screenshot: "only-on-failure",
    launchOptions: { executablePath: chromium, args: ["--disable-gpu", "--disable-quic"] },
  },
  projects: [
    { name: "tests", testMatch: "*.test.ts" },
    { name: "million", testMatch: "million.ts" },
    { name: "screens", testMatch: "screens.ts" },
  ],
});
