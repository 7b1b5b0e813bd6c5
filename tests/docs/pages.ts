// The manual's pages, as Markdown tokens.
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { marked, type Token, type Tokens } from "marked";
import { anchorOf } from "../../web/page/manual-pages.ts";
import { ROOT } from "../browser/site.ts";

export const EXAMPLES = join(ROOT, "docs/examples");

export const PAGES = ["README.md", "CHANGELOG.md", ...globSync("docs/**/*.md", { cwd: ROOT }).sort()];

export const textOf = (page: string): string => readFileSync(join(ROOT, page), "utf8");

const lexed = new Map<string, Token[]>();

// At any depth: in lists and tables too.
export function tokensOf<Kind extends Token>(page: string, type: Kind["type"]): Kind[] {
  const tokens = lexed.get(page) ?? [];
  if (!lexed.has(page)) marked.walkTokens(marked.lexer(textOf(page)), (token) => void tokens.push(token));
  lexed.set(page, tokens);
  return tokens.filter((token): token is Kind => token.type === type);
}

export const blocksOf = (page: string, ...languages: string[]): Tokens.Code[] =>
  tokensOf<Tokens.Code>(page, "code").filter(({ lang }) => languages.includes(lang ?? ""));

export const spansOf = (page: string): string[] =>
  tokensOf<Tokens.Codespan>(page, "codespan").map(({ text }) => text);

export const anchorsOf = (page: string): string[] =>
  tokensOf<Tokens.Heading>(page, "heading").map(({ text }) => anchorOf(text));
