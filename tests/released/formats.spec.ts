// Every release's files and answers, against the present build. docs/stability.md is the promise.
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { readLink } from "../../web/page/src/state/link.ts";
import { BLANK } from "../../web/page/src/state/state.ts";
import { hostSite, ROOT } from "../browser/site.ts";
import { readCommands } from "../support/help.ts";
import { inSandbox, type Sandbox } from "../support/sandbox.ts";
import { runNative, wasmCore } from "../wasm/cores.ts";
import { breaches, losses } from "./compare.ts";
import { isLiftedRefusal, promisesOf } from "./promises.ts";
import { askCommand, askCore, askServer, filesOf, recordsOf, VERSIONS, withFiles } from "./release.ts";

test("this version is recorded", () => {
  expect(VERSIONS, "Run scripts/freeze.").toContain(/[\d.]+/.exec(runNative(["--version"]).stdout)?.[0]);
});

const ROUTES = { facts: ["status", "headers", "code", "id", "url", "device", "measurements"], optional: [] };

// `device` is what --device takes.
async function expectProfile(sandbox: Sandbox, device: string, file: string): Promise<void> {
  const opened = JSON.parse(await sandbox.outputOf(`rooftile devices '${device}' --json`));
  expect.soft(losses(JSON.parse(sandbox.read(file)), opened), `${file} from ${device}`).toEqual([]);
}

for (const version of VERSIONS) {
  const check = (title: string, work: (sandbox: Sandbox) => Promise<void>) =>
    test(`${version}: ${title}`, () => inSandbox(filesOf(version), work));

  check("commands keep their fields and facts", async (sandbox) => {
    const site = await sandbox.serve("--data", "store");
    for (const { ask, got } of recordsOf(version, "commands"))
      expect.soft(breaches(got, await askCommand(ask, sandbox, site), promisesOf(ask)), ask).toEqual([]);
  });

  check("requests keep their fields and facts", async (sandbox) => {
    const core = await wasmCore();
    for (const { ask, got } of recordsOf(version, "requests")) {
      const title = JSON.stringify(ask).slice(0, 200);
      const now = askCore(ask, sandbox, core);
      if (!isLiftedRefusal(got, now)) expect.soft(breaches(got, now, promisesOf(ask)), title).toEqual([]);
    }
  });

  check("routes answer as they did", async (sandbox) => {
    const site = await sandbox.serve("--data", "store");
    for (const { ask, got } of recordsOf(version, "routes")) {
      const now = await askServer(ask, sandbox, site);
      expect.soft(breaches(got, now, ROUTES), JSON.stringify(ask)).toEqual([]);
    }
  });

  check("profiles open whole, natively and in WASM, and keep their ids", async (sandbox) => {
    const [site, core] = [await sandbox.serve(), await wasmCore()];
    for (const { file, id } of recordsOf(version, "profiles")) {
      await expectProfile(sandbox, file, file);
      const answer = core.answer({ command: "profile", device: sandbox.read(file) });
      expect(losses({ report: { profile: JSON.parse(sandbox.read(file)) } }, answer), file).toEqual([]);
      expect(await sandbox.outputOf(`rooftile upload ${file} --to ${site}`)).toContain(`${site}p/${id}\n`);
    }
  });

  check("the store, its backup and its export serve every profile", async (sandbox) => {
    await sandbox.outputOf("rooftile store backup copy/ --data store");
    const host = await hostSite(join(sandbox.folder, "export"));
    try {
      const sites = [await sandbox.serve("--data", "store"), await sandbox.serve("--data", "copy"), host.url];
      for (const { file, id } of recordsOf(version, "profiles").filter(({ stored }) => stored))
        for (const site of sites) await expectProfile(sandbox, `${site}p/${id}`, file);
    } finally {
      host.close();
    }
  });

  check("a sweep resumes with only what is left", async (sandbox) => {
    const outcomes = async () =>
      JSON.parse(await sandbox.outputOf("rooftile bridge report sweep --json")).outcomes;
    const whole = await outcomes();
    await sandbox.outputOf(`rm sweep/results_fp8_* && mkdir -p ck/tile_engine/ops/gemm &&
      cp '${ROOT}/tests/cli/ck_driver.py' ck/tile_engine/ops/gemm/gemm_full_benchmark.py &&
      rooftile bridge run sweep --ck-root ck --skip-smoke`);
    expect(sandbox.read("ck/calls.txt")).toMatch(/^fp8_rcr 1 .*\n$/);
    expect(await outcomes()).toEqual({ ...whole, verified: whole.verified + 1, wrong: 0 });
  });

  check("links hold the same state, and name the same device", async (sandbox) => {
    for (const { link, state } of recordsOf(version, "links")) {
      const isShort = link.startsWith("p/");
      const fragment = link.slice(link.indexOf("#"));
      // tests/browser/export.spec.ts follows these two through their migration. Beside tokens they did nothing.
      const {
        export_top: _top,
        export_fastest: _fastest,
        ...kept
      }: Record<string, string> = withFiles(state, sandbox);
      expect(readLink(fragment, isShort)).toEqual({ state: { ...BLANK, ...kept } });
      if (state.profile) await expectProfile(sandbox, fragment, state.profile.slice(1));
      if (!state.device) continue;
      const { device } = JSON.parse(await sandbox.outputOf(`rooftile devices '${fragment}' --json`));
      expect(device.id).toBe(state.device);
      if (state.sms) expect(device.figures.sms.value).toBe(Number(state.sms));
    }
  });

  test(`${version}: every command and option is still there, and takes a value if it did`, () => {
    const commands = readCommands();
    for (const { command, switches, valued } of recordsOf(version, "options")) {
      const options = commands.find(({ name }) => name === command)?.options ?? [];
      const takesValue = (flag: string) => options.find(({ names }) => names.includes(flag))?.value.length;
      const lost = [
        ...switches.filter((flag) => takesValue(flag) !== 0),
        ...valued.filter((flag) => !takesValue(flag)),
      ];
      expect.soft(lost, `rooftile ${command}`).toEqual([]);
    }
  });
}
