import { defineConfig } from "@playwright/test";

// The tests use what scripts/build leaves: build/site, build/wasm and build/native/rooftile.
export default defineConfig({
  outputDir: "../build/test-results",
  workers: 2,
  forbidOnly: true,
  reporter: "list",
  // Generous, as nothing here is a test of speed.
  timeout: 300_000,
  expect: { timeout: 60_000 },
  projects: [
    { name: "wasm", testDir: "wasm" },
    { name: "browser", testDir: "browser" },
    { name: "docs", testDir: "docs" },
    { name: "released", testDir: "released" },
  ],
});
