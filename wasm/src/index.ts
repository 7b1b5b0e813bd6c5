// Rooftile's core for JavaScript. Start with `load`.
export type * from "./bands.ts";
export type * from "./bridge.ts";
export { type Core, loadCore } from "./core.ts";
export type * from "./devices.ts";
export type * from "./diagnosis.ts";
export { load, type Rooftile, RooftileError } from "./load.ts";
export type * from "./reports.ts";
export type * from "./requests.ts";
export type { FileStream } from "./streams.ts";
export type * from "./workload.ts";
