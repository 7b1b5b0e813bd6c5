import { gemmSets, timesTable } from "../accuracy.ts";

export default (): string => timesTable(gemmSets("times"), { median: 0.2, p90: 0.4 });
