// The real server, on a store of its own. A test that uses it fails on a page error or a breach of its policy.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { NATIVE } from "../wasm/cores.ts";
import { test as base, expect } from "./fixtures.ts";

export interface Server {
  url: string; // Ends with a slash.
  data: string;
}

export const test = base.extend<{ serve(token?: string): Promise<Server> }>({
  serve: async ({ context }, use, { outputDir }) => {
    const running: ChildProcess[] = [];
    const faults: string[] = [];
    context.on("weberror", (thrown) => faults.push(thrown.error().message));
    context.on("console", (message) => {
      // A link to another server is meant to be stopped.
      if (/Content Security Policy/.test(message.text()) && !/api\/v1\/profiles/.test(message.text())) {
        faults.push(message.text().slice(0, 200));
      }
    });
    await use(async (token) => {
      const data = join(outputDir, `store-${running.length}`);
      const env = { ...process.env, ROOFTILE_TOKEN: token };
      const server = spawn(NATIVE, ["serve", "--port", "0", "--data", data], {
        env,
        stdio: ["ignore", "pipe", "ignore"],
      });
      running.push(server);
      let said = "";
      server.stdout.on("data", (text) => {
        said += text;
      });
      await expect.poll(() => said).toMatch(/http:\S+\s/);
      return { url: `${/http:\/\/[\w.]+:\d+/.exec(said)?.[0]}/`, data };
    });
    for (const event of ["weberror", "console"]) context.removeAllListeners(event);
    await Promise.all(running.map((server) => server.kill() && once(server, "exit")));
    expect([...new Set(faults)]).toEqual([]);
  },
});
