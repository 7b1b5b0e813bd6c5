import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./fixtures.ts";
import { ROOT } from "./site.ts";

const studies = globSync("data/model/{gemm,moe,attention}/accuracy.json", { cwd: ROOT })
  .toSorted()
  .map((path) => JSON.parse(readFileSync(join(ROOT, path), "utf8")));
const sets = studies.flatMap((study) => study.sets);
const winners = studies.flatMap((study) => study.winners);

test("every set has its figures and its plot, and each missed target is marked @slow", async ({
  page,
  open,
}) => {
  await open({ view: "accuracy" });
  let met = 0;
  for (const { name, kind, target, credit, cross_validated: scores, density } of sets) {
    const row = page.getByRole("row").filter({ has: page.getByRole("rowheader", { name, exact: true }) });
    const sweep = kind === "sweep";
    await expect(row).toContainText(sweep ? scores.top1.toFixed(3) : `${(100 * scores.median).toFixed(1)}%`);
    await expect(row).toContainText(credit);
    const missed = sweep
      ? [scores.top1 < target.top1, scores.top5 < target.top5]
      : [scores.median > target.median, scores.p90 > target.p90];
    const badRange = scores.in_range < 0.75 || scores.in_range > 0.85;
    await expect(row.locator(".missed")).toHaveCount([...missed, badRange].filter(Boolean).length);
    await expect(row.locator(".badge")).toHaveText(missed.includes(true) ? "missed" : "met");
    met += missed.includes(true) ? 0 : 1;
    await expect(page.getByRole("img", { name: `time on ${name}:` }).locator(".cells rect")).toHaveCount(
      density.cells.length,
    );
  }
  await expect(page.getByText(`${met} of ${sets.length} sets of timings meet their targets`)).toBeVisible();
});

test("each set of winners shows how often the model agrees, and marks each missed target", async ({
  page,
  open,
}) => {
  await open({ view: "accuracy" });
  expect(winners.length).toBeGreaterThan(0);
  for (const { name, target, credit, cross_validated: shares } of winners) {
    const row = page.getByRole("row").filter({ has: page.getByRole("rowheader", { name, exact: true }) });
    await expect(row).toContainText(`${(100 * shares.tile).toFixed(1)}%`);
    await expect(row).toContainText(credit);
    const missed = Object.keys(target).filter((measure) => shares[measure] < target[measure]);
    await expect(row.locator(".missed")).toHaveCount(missed.length);
    await expect(row.locator(".badge")).toHaveText(missed.length > 0 ? "missed" : "met");
  }
});
