// Apart from index.ts, so that a page can start the download without loading Emscripten's code.
export const WASM_URL: URL = new URL("./built/rooftile.wasm", import.meta.url);

// A module of about half the size, for `loadRanking`.
export const RANKING_WASM_URL: URL = new URL("./built/ranking.wasm", import.meta.url);
export const RANKING_COMMANDS: readonly string[] = ["devices", "rank", "why_not", "sweep", "export", "cover"];
