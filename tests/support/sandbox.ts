// A scratch folder in which command lines run as a new user's would: with `rooftile` on PATH, an empty home, and
// no token or proxy.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { NATIVE } from "../wasm/cores.ts";

// What a plain `rooftile serve` prints. In pages and fixtures it stands for the sandbox's own server.
export const USUAL_SITE = "http://127.0.0.1:8080/";

export interface Outcome {
  status: number | null;
  stdout: string;
  stderr: string;
}

export class Sandbox {
  readonly #root = mkdtempSync(join(tmpdir(), "rooftile-"));
  readonly #servers: ChildProcess[] = [];
  readonly folder = join(this.#root, "work");
  readonly #options = {
    cwd: this.folder,
    env: { PATH: dirname(NATIVE) + delimiter + process.env.PATH, HOME: join(this.#root, "home") },
  };

  // It starts as a copy of `files`.
  constructor(files: string) {
    cpSync(files, this.folder, { recursive: true });
    mkdirSync(this.#options.env.HOME);
  }

  read(name: string): string {
    return readFileSync(join(this.folder, name), "utf8");
  }

  async run(command: string): Promise<Outcome> {
    const shell = spawn("bash", ["-c", command], { ...this.#options, stdio: ["ignore", "pipe", "pipe"] });
    const [stdout, stderr, [status]] = await Promise.all([
      text(shell.stdout),
      text(shell.stderr),
      once(shell, "close"),
    ]);
    return { status, stdout, stderr };
  }

  async outputOf(command: string): Promise<string> {
    const { status, stdout, stderr } = await this.run(command);
    if (status !== 0) throw new Error(`${command}\nexited with ${status}:\n${stdout}${stderr}`);
    return stdout;
  }

  // Returns the address, with its closing slash.
  async serve(...options: string[]): Promise<string> {
    const server = spawn(NATIVE, ["serve", "--port", "0", ...options], {
      ...this.#options,
      stdio: ["ignore", "pipe", "pipe"],
    });
    this.#servers.push(server);
    const log = text(server.stderr);
    for await (const line of createInterface(server.stdout)) {
      const address = /http:\/\/127\.0\.0\.1:\d+/.exec(line);
      if (address) return `${address[0]}/`;
    }
    throw new Error(`The server did not start: ${await log}`);
  }

  async stopServers(): Promise<void> {
    await Promise.all(this.#servers.splice(0).map((server) => server.kill() && once(server, "exit")));
  }

  async close(): Promise<void> {
    await this.stopServers();
    rmSync(this.#root, { recursive: true });
  }
}

export async function inSandbox<T>(files: string, work: (sandbox: Sandbox) => Promise<T>): Promise<T> {
  const sandbox = new Sandbox(files);
  try {
    return await work(sandbox);
  } finally {
    await sandbox.close();
  }
}
