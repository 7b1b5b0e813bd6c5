// Rooftile's core for JavaScript. Start with `load`.
export { type Core, loadCore } from "./core.ts";
export type * from "./generated.ts";
export { load, type Rooftile, RooftileError } from "./load.ts";
export type * from "./requests.ts";
export type { FileStream } from "./streams.ts";
