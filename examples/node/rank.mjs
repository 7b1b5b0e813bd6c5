import { load } from "@rooftile/wasm";

const rooftile = await load();
const { answer, configs } = rooftile.rank({ shape: "4096x4096x4096", device: "h100-sxm", top: 3 });
console.log(answer);
for (const { block_m, block_n, block_k, stages, predicted_us } of configs) {
  console.log(`${block_m}x${block_n}x${block_k}, ${stages} stages: ${predicted_us.toFixed(1)} us`);
}
