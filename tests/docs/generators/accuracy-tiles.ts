import { atLeast, PICK_HEADS, percent, pickCells, reportOf } from "../accuracy.ts";
import { table } from "../generated.ts";

export default (): string =>
  table(
    [
      ...PICK_HEADS,
      "`block_m`",
      "Tile",
      "Tile among three",
      "Config among ten",
      "Tile: physics only",
      "left out",
    ],
    [...reportOf("gemm").winners, ...reportOf("moe").winners].map((set) => [
      ...pickCells(set),
      ...(["block_m", "tile", "tile_in_3", "config_in_10"] as const).map((key) => {
        const value = set.cross_validated[key];
        return value === undefined ? "" : atLeast(value, set.target[key]);
      }),
      percent(set.physics_only.tile),
      percent(set.gpu_left_out.tile),
    ]),
  );
