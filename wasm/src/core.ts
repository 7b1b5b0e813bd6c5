// The whole core, for a host that compiles the file at WASM_URL itself.

import createModule from "./built/rooftile.js";
import { type CompiledModule, instantiate } from "./instantiate.ts";
import type { Answer, Command, Request } from "./requests.ts";
import { type FileStream, pullerOf } from "./streams.ts";

export interface Core {
  answer<C extends Command>(request: Request<C>, files?: FileStream[]): Answer<C>;
  // For a caller that only passes the text on, as a worker does.
  // Long work that follows the reading tells `onProgress` how much of it is done.
  answerJson(request: string, files?: FileStream[], onProgress?: (fraction: number) => void): string;
}

export async function loadCore(module: CompiledModule): Promise<Core> {
  const built = await instantiate(createModule, module);
  // `requests.map(core.answerJson)` passes an index where the files would be.
  const answerJson: Core["answerJson"] = (request, files, onProgress) =>
    built.answerJsonWithFiles(
      request,
      Array.isArray(files) ? files.map(pullerOf) : [],
      typeof onProgress === "function" ? (fraction) => void onProgress(fraction) : undefined,
    );
  return { answerJson, answer: (request, files) => JSON.parse(answerJson(JSON.stringify(request), files)) };
}
