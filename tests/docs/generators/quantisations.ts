// The operand types and scales that each quantisation's name stands for.
import { runNative } from "../../wasm/cores.ts";
import { table } from "../generated.ts";

export default function quantisations(): string {
  const help = runNative(["rank", "--help"]).stdout.replace(/\s+/g, " ");
  const names = help.replace(/^.*? or a quantisation: (.*?) --.*$/, "$1").split(/, | or /);
  const rows = names.map((name) => {
    const { stdout } = runNative(
      `rank 16x256x256 -d b200 --family library --json --dtype ${name}`.split(" "),
    );
    const { dtype, b_dtype, scales, zero_points } = JSON.parse(stdout).problem;
    return [`\`${name}\``, dtype, b_dtype, `\`${scales}\`${zero_points ? ", with zero points" : ""}`];
  });
  return table(["Name", "Activations", "Weights", "`scales`"], rows);
}
