// "#compile" in Node, whose fetch reads no files.
import { readFile } from "node:fs/promises";

export const compile = async (url: URL): Promise<WebAssembly.Module> =>
  WebAssembly.compile(await readFile(url));
