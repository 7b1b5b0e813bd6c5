// The request and the report of `bands`. docs/json.md explains the fields.

export type NetworkKey = "workers" | "batch" | "channels" | "height" | "width" | "previous_depth";
export type PriceKey = "multiply_add_ns" | "byte_ns" | "scalar_ns" | "grain_ns" | "wake_ns";

// A size may be text exactly as typed.
type Size = number | string;

export interface NetworkLayer {
  name?: string;
  out_channels: Size;
  kernel: Size;
  stride?: Size;
  padding?: Size;
  activation_ops?: Size;
  bias_capacity?: Size;
}

export type Network = Partial<Record<NetworkKey, Size>> & {
  prices?: Partial<Record<PriceKey, number>>;
  layers: NetworkLayer[];
};

export type BandsSettings = Partial<Record<NetworkKey | PriceKey | "layer", Size>> & {
  network?: Network | string;
  preset?: string;
  model?: string;
  device?: object | string;
};

export type BandCost = Record<"estimated_ns" | "work_ns" | "copy_ns" | "wake_ns", number>;

// Band i owns from cut i to cut i + 1, and reads from window_begins[i] to window_ends[i].
export type BandRows = Record<"input_cuts" | "output_cuts" | "window_begins" | "window_ends", number[]>;

export interface PlannedLayer extends BandCost {
  layer: number;
  name: string;
  input: [channels: number, height: number, width: number];
  output: [channels: number, height: number, width: number];
  bands: number;
  parallel: boolean;
  repartition_ns: number;
  rows: BandRows; // Of the first few thousand bands.
}

export interface BandRival extends BandCost {
  bands: number;
  parallel: boolean;
  allowed: boolean;
  chosen: boolean;
}

export interface WorkerSegment {
  worker: number;
  activity: "wake" | "weights" | "repartition" | "halo" | "work" | "gather";
  start_ns: number;
  end_ns: number;
}

export interface BandsReport extends BandCost {
  model: "default" | "reference";
  device: Record<"id" | "name", string> | null;
  workers: number;
  batch: number;
  previous_depth: number | null;
  answer: string;
  split_ns: number;
  gather_ns: number;
  unsplit_ns: number | null;
  reference_plan_ns: number | null;
  prices: Record<PriceKey, { value: number; origin: "default" | "measured" | "given"; source: string }>;
  layers: [PlannedLayer, ...PlannedLayer[]];
  explained: { layer: number; rivals: BandRival[]; timeline: WorkerSegment[]; timeline_complete: boolean };
  network: Network; // Without the overrides.
  warnings: string[];
  command: string;
}
