import { reportOf } from "../accuracy.ts";

export default (): string =>
  `${reportOf("gemm")
    .sets.filter((set) => set.harness_us > 0)
    .map((set) => `\`${set.name}\` ${set.harness_us.toFixed(1)} µs`)
    .join(", ")}.`;
