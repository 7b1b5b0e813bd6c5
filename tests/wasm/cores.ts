// The same core, built twice.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Core, type DeviceSummary, loadCore, type Settings } from "@rooftile/wasm";
import { WASM_URL } from "@rooftile/wasm/location";

export const NATIVE = join(import.meta.dirname, "../../build/native/rooftile");

export async function wasmCore(): Promise<Core> {
  return loadCore(await WebAssembly.compile(readFileSync(WASM_URL)));
}

export function runNative(
  args: string[],
  input?: string,
): { status: number | null; stdout: string; stderr: string } {
  const run = spawnSync(NATIVE, args, { encoding: "utf8", input, maxBuffer: 2 ** 28 });
  if (run.error) throw new Error(`${NATIVE} did not run. Run scripts/build.`, { cause: run.error });
  return run;
}

export function rankArguments({ m, n, k, ...options }: Settings): string[] {
  const flags = Object.entries(options).flatMap(([key, value]) => {
    if (key === "command" || value === undefined) return [];
    const flag = `--${key.replaceAll("_", "-")}`;
    return value === true ? [flag] : [flag, `${value}`];
  });
  return ["rank", `${m}x${n}x${k}`, ...flags, "--json"];
}

export function devicesOf(core: Core): DeviceSummary[] {
  const answer = core.answer({ command: "devices" });
  if ("error" in answer) throw new Error(answer.error.message);
  return answer.report.devices;
}

// The core lists them when it is asked for one that it lacks.
export function commandsOf(core: Core): string[] {
  const { message } = JSON.parse(core.answerJson('{"command":"?"}')).error;
  return message.replace(/^.*Use |\.$/g, "").split(/, | or /);
}
