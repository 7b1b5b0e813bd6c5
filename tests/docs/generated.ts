// A page's text between `<!-- generated: NAME -->` and `<!-- end -->` is made from the program.
// The default export of generators/NAME.ts is a function that returns that text, as Markdown, or a promise of it.

const BLOCK = /^<!-- generated: ([a-z-]+) -->\n(?:(?!^<!-- generated:).)*?^<!-- end -->$/gms;
const OPENING = /^\s*<!--\s*generated\b/gm;

export const hasGeneratedBlocks = (text: string): boolean => text.search(OPENING) >= 0;

export const generatorsIn = (text: string): string[] =>
  [...text.matchAll(BLOCK)].map(([, name = ""]) => name);

// The text with each block as its generator writes it now.
export async function withPresentBlocks(text: string): Promise<string> {
  const names = generatorsIn(text);
  if (names.length !== (text.match(OPENING) ?? []).length)
    throw new Error("A generated block needs the lines <!-- generated: NAME --> and <!-- end -->.");
  const bodies = new Map<string, string>();
  for (const name of names) {
    const { default: generate } = await import(`./generators/${name}.ts`);
    bodies.set(name, (await generate()).trim());
  }
  return text.replace(
    BLOCK,
    (_, name) => `<!-- generated: ${name} -->\n\n${bodies.get(name)}\n\n<!-- end -->`,
  );
}

export function table(heads: string[], rows: string[][]): string {
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(heads), `|${"---|".repeat(heads.length)}`, ...rows.map(line)].join("\n");
}
