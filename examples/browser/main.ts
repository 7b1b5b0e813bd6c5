import { load } from "@rooftile/wasm";

const rooftile = await load();
const ranking = rooftile.rank({ m: 4096, n: 4096, k: 4096, device: "h100-sxm" });
document.querySelector("output")?.append(ranking.answer);
