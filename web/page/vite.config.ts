import { defineConfig } from "vite";
import { manualPages } from "./manual-pages.ts";

export default defineConfig({
  // Relative paths let the site live in any folder of any static host.
  base: "./",
  plugins: [manualPages()],
  worker: { format: "es" },
  build: {
    outDir: "../../build/site",
    emptyOutDir: true,
    target: ["chrome123", "firefox120", "safari17.5"], // The first with CSS's light-dark().
    assetsInlineLimit: 0,
    license: { fileName: "licenses.txt" },
  },
});
