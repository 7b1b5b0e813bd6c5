// The core in one call, in Node or through a bundler.
import { compile } from "#compile";
import { type Core, loadCore } from "./core.ts";
import type { CoreError, RankReport, Settings, TiledRanking } from "./generated.ts";
import type { CompiledModule } from "./instantiate.ts";
import type { Command, Report, Request } from "./requests.ts";
import type { FileStream } from "./streams.ts";

// A request that the core refused.
export class RooftileError extends Error implements CoreError {
  override name = "RooftileError";
  readonly code: string;
  readonly field: string;

  constructor({ code, field, message }: CoreError) {
    super(message);
    this.code = code;
    this.field = field;
  }
}

// Where `answer` returns an error, these throw a RooftileError.
export interface Rooftile extends Core {
  ask<C extends Command>(request: Request<C>, files?: FileStream[]): Report<C>;
  // Every family but `library` has tiles.
  rank(settings: Settings & { family?: TiledRanking["family"] }): TiledRanking;
  rank(settings: Settings): RankReport;
}

function compileOurs(): Promise<CompiledModule> {
  // Not from location.ts, or a bundler would copy the smaller module too.
  const url = new URL("./built/rooftile.wasm", import.meta.url);
  return compile(url).catch((cause: Error) => {
    const wayOut = "If a bundler left it out, compile @rooftile/wasm/rooftile.wasm and pass that to load().";
    throw new Error(`Cannot load ${url}: ${cause.message}. ${wayOut}`, { cause });
  });
}

// Takes the package's own rooftile.wasm, unless it is given that file as a WebAssembly.Module.
export async function load(module?: CompiledModule): Promise<Rooftile> {
  const core = await loadCore(module ?? (await compileOurs()));
  const ask: Rooftile["ask"] = (request, files) => {
    const answer = core.answer(request, files);
    if ("error" in answer) throw new RooftileError(answer.error);
    return answer.report;
  };
  const rank = (settings: Settings) => ask({ ...settings, command: "rank" });
  return { ...core, ask, rank: rank as Rooftile["rank"] };
}
