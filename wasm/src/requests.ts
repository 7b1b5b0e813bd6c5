// What can be asked of the core. docs/json.md gives each key's meaning and default.
import type { CoreError, Reports, Requests, WrittenLayer, WrittenNetwork } from "./generated.ts";

// A network's size may be text exactly as typed.
type WithTypedSizes<T> = { [Key in keyof T]: number extends T[Key] ? T[Key] | string : T[Key] };

export type NetworkLayer = WithTypedSizes<
  Pick<WrittenLayer, "out_channels" | "kernel"> & Partial<WrittenLayer>
>;
export type Network = WithTypedSizes<Omit<WrittenNetwork, "layers">> & { layers: NetworkLayer[] };

export type Command = keyof Requests;
export type Request<C extends Command> = { command: C } & Requests[C];
export type Report<C extends Command> = Reports[C];
export type Answer<C extends Command> = { report: Report<C> } | { error: CoreError };
