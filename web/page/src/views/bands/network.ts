// The network as the page edits it, and the request that the state makes.
import type { Network, Request } from "@rooftile/wasm";
import type { Choice } from "../../components/Field.tsx";
import { VIEW_KEYS } from "../../state/keys.ts";
import type { State } from "../../state/state.ts";

export const PRESETS = [
  ["resnet-18", "ResNet-18"],
  ["resnet-50", "ResNet-50"],
  ["resnet-20", "ResNet-20, for 32x32 images"],
  ["vgg-16", "VGG-16"],
  ["yolo", "A YOLO-like backbone"],
] as const satisfies readonly Choice[];

export const presetOf = (state: State): string =>
  state.bands_network ? "" : state.bands_preset || PRESETS[0][0];

export const PREFIX = "bands_";

export const requestKey = (key: string): string => key.slice(PREFIX.length);

export function requestOf(state: State, withProfile: boolean): Request<"bands"> {
  const given = VIEW_KEYS.bands
    .filter((key) => state[key] !== "" && key !== "bands_preset_workers")
    .map((key) => [requestKey(key), state[key]]);
  const device = withProfile ? state.profile : "";
  // An edited preset has no workers of its own, so a profile's cores count whenever that profile comes.
  const example =
    withProfile || parseNetwork(state.bands_network)?.workers !== undefined ? "" : state.bands_preset_workers;
  return {
    ...(example && { workers: example }),
    ...Object.fromEntries(given),
    preset: presetOf(state),
    device,
    command: "bands",
  };
}

// Absent unless the text has the outline of a network. The core judges the rest.
export function parseNetwork(text: string): Network | undefined {
  try {
    const network = JSON.parse(text);
    return network.layers.every((layer: unknown) => layer?.constructor === Object) ? network : undefined;
  } catch {
    return undefined;
  }
}

// A line for each layer.
export function networkText({ layers, ...rest }: Network): string {
  const members = (value: object): string[] =>
    Object.entries(value).map(([key, each]) => `${JSON.stringify(key)}: ${JSON.stringify(each)}`);
  const lines = layers.map((layer) => `  {${members(layer).join(", ")}}`);
  return `{${[...members(rest), '"layers": ['].join(", ")}\n${lines.join(",\n")}\n]}\n`;
}
