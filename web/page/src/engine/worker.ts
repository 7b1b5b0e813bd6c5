// Runs the core off the main thread.
import { type Core, loadCore } from "@rooftile/wasm";
import { loadRanking } from "@rooftile/wasm/ranking";
import { expose } from "comlink";
import { streamsOf } from "./sources.ts";

let core: Pick<Core, "answerJson">;

const api = {
  async start(module: WebAssembly.Module, whole: boolean): Promise<void> {
    if (whole) {
      core = await loadCore(module);
    } else {
      const ranking = await loadRanking(module);
      core = { answerJson: (request) => ranking.answerJson(request) };
    }
  },
  answerJson(request: string, files: readonly File[], onProgress?: (fraction: number) => void): string {
    try {
      return core.answerJson(request, streamsOf(files, onProgress ?? (() => {})), onProgress);
    } catch (thrown) {
      // A C++ exception is no Error, and cannot be posted.
      throw thrown instanceof Error ? thrown : new Error("it met an internal error");
    }
  },
};

export type WorkerApi = typeof api;

expose(api);
