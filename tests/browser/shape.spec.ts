import { readShape, shapeText } from "../../web/page/src/state/shape.ts";
import { button, expect, field, headline, paste, test } from "./fixtures.ts";

test("three sizes are told from one with its thousands marked", () => {
  const read = (text: string): string => {
    const reading = readShape(text);
    return reading ? `${shapeText(reading.sizes)}${reading.certain ? "" : "?"}` : "one size";
  };
  const readings = {
    "64,128,256": "64x128x256",
    "1 768 768": "1x768x768",
    "100,200,300": "100x200x300",
    "4096,4096,11008": "4096x4096x11008",
    "(12,345,678)": "12x345x678",
    "m=64,n=128,k=256": "64x128x256",
    "64,128, 256": "64x128x256",
    "4,096 x 14,336 x 512": "4096x14336x512",
    "4,096, 14,336, 512": "4096x14336x512",
    "12,345,678": "12x345x678?",
    "65,536": "one size",
    "1,048,576": "one size",
    "1 048 576": "one size",
    "4,194,304": "one size",
    "268,435,456": "one size",
    "128,000,000": "one size",
    "4,096x512": "one size",
  };
  for (const [text, reading] of Object.entries(readings)) expect.soft(read(text), text).toBe(reading);
});

test("a pasted list of sizes fills all three, and one in doubt says so", async ({ page, open }) => {
  const expectSizes = async (...sizes: string[]): Promise<void> => {
    for (const [index, label] of ["m", "n", "k"].entries())
      await expect(field(page, label)).toHaveValue(sizes[index] ?? "");
  };
  await open({ family: "library" });
  await expect(headline(page)).toBeVisible();
  await paste(page, "12,345,678");
  await expect(page.getByRole("alert")).toContainText("could be one size or three");
  await field(page, "m").selectText();
  await paste(page, "64,128,256");
  await expectSizes("64", "128", "256");
  await field(page, "m").selectText();
  await paste(page, "65,536");
  await expectSizes("65,536", "128", "256");
  await field(page, "m").selectText();
  await paste(page, "12,345,678");
  await expect(page.getByText("12,345,678 is taken as m alone.")).toBeVisible();
  await button(page, "Make the shape 12x345x678").click();
  await expectSizes("12", "345", "678");
});
