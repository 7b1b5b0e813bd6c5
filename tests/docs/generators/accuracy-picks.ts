import { atLeast, gemmSets, inRange, PICK_HEADS, pickCells, ratio } from "../accuracy.ts";
import { table } from "../generated.ts";

export default (): string =>
  table(
    [
      ...PICK_HEADS,
      "Top-1",
      "Top-5",
      "Worst pick",
      "In range",
      "Top-1: physics only",
      "closed form",
      "best fixed config",
    ],
    gemmSets("sweep").map((set) => [
      ...pickCells(set),
      atLeast(set.cross_validated.top1, set.target.top1, ratio),
      atLeast(set.cross_validated.top5, set.target.top5, ratio),
      set.cross_validated.worst.toFixed(2),
      inRange(set.cross_validated),
      ...[set.physics_only.top1, set.closed_form.top1, set.best_fixed_top1].map(ratio),
    ]),
  );
