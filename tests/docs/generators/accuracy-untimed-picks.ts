import { atLeast, calibrated, gemmSets, ratio, whole } from "../accuracy.ts";
import { table } from "../generated.ts";

export default (): string =>
  table(
    [
      "Set",
      "Top-1",
      "Top-5",
      "Portfolio of 5",
      "Worst pick",
      "Median error",
      "Thirty timings: top-1",
      "median error",
    ],
    gemmSets("sweep").map((set) => [
      `\`${set.name}\``,
      atLeast(set.gpu_left_out.top1, 0.96, ratio),
      atLeast(set.gpu_left_out.top5, 0.99, ratio),
      ratio(set.gpu_left_out.portfolio5),
      set.gpu_left_out.worst.toFixed(2),
      whole(set.gpu_left_out.median),
      calibrated(set, "top1", ratio),
      calibrated(set, "median"),
    ]),
  );
