// One worker, and the requests that wait for it.
import type { Answer, Command, Request } from "@rooftile/wasm";
import { RANKING_COMMANDS, RANKING_WASM_URL, WASM_URL } from "@rooftile/wasm/location";
import { proxy, type Remote, wrap } from "comlink";
import { same } from "./same.ts";
import { inPageWords } from "./wording.ts";
import type { WorkerApi } from "./worker.ts";

// C++ cannot be interrupted. If nobody wants its answer, starting a worker costs less than waiting longer.
const ABANDON_AFTER_MS = 1000;

// After so many requests in a row have crashed, those that wait fail untried. A folder makes thousands.
const MOST_CRASHES = 3;

// The code of the one error that is not the core's own.
export const CRASHED = "crashed";

// Files for a request to read. The worker streams them, so they are never whole in memory.
export interface Reading {
  files: readonly File[];
  onProgress?(fraction: number): void;
}

const compiled = new Map<URL, Promise<WebAssembly.Module>>();

// Downloaded once for all workers. Not compileStreaming: that fails on hosts that mislabel .wasm files.
function compileCore(url: URL): Promise<WebAssembly.Module> {
  const module =
    compiled.get(url) ??
    fetch(url)
      .then(async (response) => {
        if (!response.ok) throw new Error(`its download failed with status ${response.status}`);
        return WebAssembly.compile(await response.arrayBuffer());
      })
      .catch((error: unknown) => {
        compiled.delete(url);
        throw error;
      });
  compiled.set(url, module);
  return module;
}

class Runner {
  readonly #worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  readonly #api: Remote<WorkerApi> = wrap(this.#worker);
  readonly #started: Promise<void>;
  readonly whole: boolean; // Otherwise it has only the module that ranks.
  #stopped: Error | undefined;
  #interrupt: ((reason: Error) => void) | undefined;

  constructor(whole: boolean) {
    this.whole = whole;
    this.#started = compileCore(whole ? WASM_URL : RANKING_WASM_URL).then((module) =>
      this.#api.start(module, whole),
    );
    this.#worker.addEventListener("error", (event) => {
      event.preventDefault();
      this.stop(new Error(event.message || "its worker did not start"));
    });
  }

  stop(reason: Error): void {
    this.#stopped = reason;
    this.#worker.terminate();
    this.#interrupt?.(reason);
  }

  // A stopped worker never replies, so its calls have to be failed from here.
  #unlessStopped<T>(call: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#interrupt = reject;
      call.then(resolve, reject);
      if (this.#stopped) reject(this.#stopped);
    });
  }

  async answerJson(request: string, signal: AbortSignal, reading?: Reading): Promise<string> {
    await this.#unlessStopped(this.#started);
    signal.throwIfAborted();
    let timer: number | undefined;
    const abandon = (): void => {
      timer = window.setTimeout(() => this.stop(new Error("abandoned")), ABANDON_AFTER_MS);
    };
    signal.addEventListener("abort", abandon);
    try {
      const { files = [], onProgress } = reading ?? {};
      return await this.#unlessStopped(this.#api.answerJson(request, files, onProgress && proxy(onProgress)));
    } catch (error) {
      // After a trap, the module's memory may be in any state.
      this.stop(error as Error);
      throw error;
    } finally {
      signal.removeEventListener("abort", abandon);
      clearTimeout(timer);
    }
  }
}

export class Lane {
  #runner: Runner | undefined;
  #last: Promise<unknown> = Promise.resolve();
  #crashes = 0;
  #cause = "";
  #ahead: { question: unknown; answer: Answer<Command> } | undefined;

  // Resolves to nothing if `signal` was aborted: a stale request is skipped, and a stale answer dropped.
  ask<C extends Command>(
    request: Request<C>,
    signal: AbortSignal = new AbortController().signal,
    reading?: Reading,
  ): Promise<Answer<C> | undefined> {
    const ahead = this.#ahead;
    if (ahead && same(ahead.question, [request, reading?.files])) {
      this.#ahead = undefined;
      return Promise.resolve().then(() => (signal.aborted ? undefined : (ahead.answer as Answer<C>)));
    }
    const answer = this.#last.then(() => this.#run(request, signal, reading));
    this.#last = answer;
    answer.then(() => {
      if (this.#last === answer) this.#crashes = 0;
    });
    return answer;
  }

  // A file is read before its view is shown it. The view then asks the same, and gets this answer at once.
  async askAhead(
    request: Request<Command>,
    signal: AbortSignal,
    reading?: Reading,
  ): Promise<Answer<Command> | undefined> {
    const answer = await this.ask(request, signal, reading);
    this.#ahead = answer && "report" in answer ? { question: [request, reading?.files], answer } : undefined;
    return answer;
  }

  #dropRunner(reason: Error): void {
    this.#runner?.stop(reason);
    this.#runner = undefined;
  }

  async #run<C extends Command>(
    request: Request<C>,
    signal: AbortSignal,
    reading?: Reading,
  ): Promise<Answer<C> | undefined> {
    const whole = !RANKING_COMMANDS.includes(request.command);
    if (whole && this.#runner?.whole === false && !signal.aborted) this.#dropRunner(new Error("replaced"));
    // The second try has a new worker, which tells a broken worker from a request that breaks them.
    for (let tries = 0; tries < 2 && this.#crashes < MOST_CRASHES && !signal.aborted; tries++) {
      try {
        this.#runner ??= new Runner(whole);
        const text = await this.#runner.answerJson(JSON.stringify(request), signal, reading);
        const answer = inPageWords(request.command, JSON.parse(text) as Answer<C>);
        // A module that has run out of memory never gives any back.
        if ("error" in answer && answer.error.field === "memory") this.#dropRunner(new Error("full"));
        this.#crashes = 0;
        return signal.aborted ? undefined : answer;
      } catch (error) {
        if (error === signal.reason) break;
        this.#cause = (error as Error).message;
        this.#dropRunner(error as Error);
      }
    }
    if (signal.aborted) return undefined;
    this.#crashes++;
    const message = `The model could not run: ${this.#cause.replace(/\.$/, "")}.`;
    return { error: { code: CRASHED, field: "", message } };
  }
}

// Sweeps, exports and files have a worker of their own, so that they never delay a keystroke's ranking.
export const quickLane = new Lane();
export const slowLane = new Lane();
