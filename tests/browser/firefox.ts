// A released Firefox, driven through geckodriver. Playwright drives only a patched build of its own.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { ROOT } from "./site.ts";

// Firefox must reach nothing but the test's server. Without DNS, whatever the other settings miss goes nowhere.
const PREFERENCES = {
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.proxy.type": 0,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "app.normandy.enabled": false,
  "app.update.disabledForTesting": true,
  "browser.region.network.url": "",
  "browser.safebrowsing.malware.enabled": false,
  "browser.safebrowsing.phishing.enabled": false,
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "datareporting.usage.uploadEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "toolkit.telemetry.enabled": false,
  "toolkit.telemetry.unified": false,
};

// How long a search waits for its element.
const WAIT_MS = 60_000;

// The WebDriver standard's key for the id of an element.
const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";

async function post<Value>(url: string, body: object): Promise<Value> {
  const headers = { "content-type": "application/json" };
  const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(body) });
  const { value } = await response.json();
  if (!response.ok) throw new Error(`${value.error}: ${value.message}`);
  return value;
}

export class Firefox {
  readonly errors: string[] = []; // Uncaught exceptions, and errors written to the console.
  readonly #session: string;

  constructor(session: string) {
    this.#session = session;
  }

  send<Value>(command: string, body: object = {}): Promise<Value> {
    return post(`${this.#session}/${command}`, body);
  }

  async #find(selector: string): Promise<string> {
    const found = await this.send<Record<string, string>>("element", {
      using: "css selector",
      value: selector,
    });
    return `element/${found[ELEMENT]}`;
  }

  async click(selector: string): Promise<void> {
    await this.send(`${await this.#find(selector)}/click`);
  }

  // A file input takes a path.
  async type(selector: string, text: string): Promise<void> {
    await this.send(`${await this.#find(selector)}/value`, { text });
  }

  // Runs `script` in the page, so it can use nothing of the test's but `args`.
  evaluate<Args extends unknown[], Value>(script: (...args: Args) => Value, ...args: Args): Promise<Value> {
    return this.send("execute/sync", { script: `return (${script})(...arguments)`, args });
  }

  texts(selector: string): Promise<string[]> {
    return this.evaluate(
      (wanted) =>
        [...document.querySelectorAll(wanted)].map((found) => found.textContent.replace(/\s+/g, " ")),
      selector,
    );
  }
}

// Classic WebDriver has no console, so the errors come by WebDriver BiDi.
async function collectErrors(address: string, errors: string[]): Promise<void> {
  const socket = new WebSocket(address);
  await once(socket, "open");
  socket.send(JSON.stringify({ id: 1, method: "session.subscribe", params: { events: ["log.entryAdded"] } }));
  const [reply] = await once(socket, "message");
  if (JSON.parse(reply.data).type !== "success") throw new Error(reply.data);
  socket.addEventListener("message", ({ data }) => {
    const { params } = JSON.parse(data);
    if (params.level === "error") errors.push(params.text);
  });
}

export async function inFirefox(work: (firefox: Firefox) => Promise<void>): Promise<void> {
  const install = "source scripts/lib/environment.sh && ensure_env scripts/firefox.yml";
  const prefix = execFileSync("bash", ["-c", install], { cwd: ROOT, encoding: "utf8" }).trim();
  const home = mkdtempSync(join(tmpdir(), "rooftile-firefox-"));
  const driver = spawn(join(prefix, "bin/geckodriver"), ["--port=0", "--websocket-port=0"], {
    env: { HOME: home, TMPDIR: home, LD_LIBRARY_PATH: join(prefix, "lib"), MOZ_CRASHREPORTER_DISABLE: "1" },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const ended = once(driver, "exit");
  try {
    const [greeting] = await Promise.race([once(createInterface(driver.stdout), "line"), ended]);
    const host = /Listening on (\S+)/.exec(greeting)?.[1];
    if (!host) throw new Error(`geckodriver did not start: ${greeting}`);
    const options = {
      binary: join(prefix, "bin/FirefoxApp/firefox"),
      args: ["-headless"],
      prefs: PREFERENCES,
    };
    const alwaysMatch = {
      webSocketUrl: true,
      timeouts: { implicit: WAIT_MS },
      "moz:firefoxOptions": options,
    };
    const { sessionId, capabilities } = await post<{
      sessionId: string;
      capabilities: { webSocketUrl: string };
    }>(`http://${host}/session`, { capabilities: { alwaysMatch } });
    const session = `http://${host}/session/${sessionId}`;
    try {
      const firefox = new Firefox(session);
      await collectErrors(capabilities.webSocketUrl, firefox.errors);
      await work(firefox);
    } finally {
      await fetch(session, { method: "DELETE" }); // This quits Firefox, and closes the socket.
    }
  } finally {
    driver.kill();
    await ended;
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  }
}
