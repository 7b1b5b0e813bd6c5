// The manual and the licence, as part of the site, so that the page can link to them wherever it is hosted.
import { globSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { Marked, Renderer } from "marked";
import type { Plugin } from "vite";

const ROOT = join(import.meta.dirname, "../..");
const SOURCES = [
  "README.md",
  "CHANGELOG.md",
  "LICENSE",
  "NOTICE",
  "docs/**/*.md",
  "docs/images/*",
  "docs/examples/*.*",
];
const STYLES = ["theme.css", "manual.css"];

const read = (path: string): Buffer => readFileSync(join(ROOT, path));

// A browser shows a file only if its host knows the name's ending.
function siteName(source: string): string {
  if (source === "README.md") return "manual.html";
  return posix.extname(source) ? source.replace(/\.md$/, ".html") : `${source}.txt`;
}

// As GitHub makes them, so that one link serves in both places.
export const anchorOf = (heading: string): string =>
  heading
    .toLowerCase()
    .replaceAll(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");

function pageOf(source: string, shipped: readonly string[]): string {
  const folder = posix.dirname(source);
  const from = (name: string): string => posix.relative(folder, name);
  const markdown = read(source).toString();
  const body = new Marked({
    renderer: {
      heading({ depth, text, tokens }) {
        return `<h${depth} id="${anchorOf(text)}">${this.parser.parseInline(tokens)}</h${depth}>\n`;
      },
      link({ href, tokens }) {
        const [, path = "", anchor = ""] = /^([^#]*)(.*)$/.exec(href) ?? [];
        if (path === "" || URL.canParse(href)) return false;
        const target = posix.join(folder, path);
        const text = this.parser.parseInline(tokens);
        // The source code is not on the site.
        return shipped.includes(target) ? `<a href="${from(siteName(target))}${anchor}">${text}</a>` : text;
      },
      // What is wider than a phone scrolls by itself, by keyboard too.
      table(token) {
        return `<div class="wide" tabindex="0">${Renderer.prototype.table.call(this, token)}</div>`;
      },
      code(token) {
        return `<div class="wide code" tabindex="0">${Renderer.prototype.code.call(this, token)}</div>`;
      },
    },
  }).parse(markdown.replace(/^---\n.*?\n---\n/s, ""), { async: false });
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${source === "README.md" ? "Manual" : /^# (.+)/m.exec(markdown)?.[1]} · Rooftile</title>
<link rel="icon" href="${from("docs/logo.svg")}">
<link rel="stylesheet" href="${from("docs/manual.css")}">
<nav>
<a class="brand" href="${from("index.html")}"><img src="${from("docs/logo.svg")}" alt="" width="26" height="26">Rooftile</a>
<a href="${from("manual.html")}">Manual</a>
</nav>
<main>${body}</main>
</html>
`;
}

export function manualPages(): Plugin {
  return {
    name: "manual-pages",
    generateBundle() {
      const emit = (fileName: string, source: string | Buffer): string =>
        this.emitFile({ type: "asset", fileName, source });
      emit("docs/manual.css", STYLES.map((name) => read(`web/page/src/styles/${name}`)).join(""));
      emit("docs/logo.svg", read("web/page/src/shell/logo.svg"));
      const sources = globSync(SOURCES, { cwd: ROOT });
      for (const source of sources) {
        emit(siteName(source), source.endsWith(".md") ? pageOf(source, sources) : read(source));
      }
    },
  };
}
