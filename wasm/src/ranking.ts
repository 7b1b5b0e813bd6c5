// The smaller module, at RANKING_WASM_URL. It answers only RANKING_COMMANDS, and reads no streams.

import createModule from "./built/ranking.js";
import { type CompiledModule, instantiate } from "./instantiate.ts";

export const loadRanking = (module: CompiledModule): Promise<{ answerJson(request: string): string }> =>
  instantiate(createModule, module);
