import { reportOf, timesTable } from "../accuracy.ts";

export default (): string => timesTable(reportOf("moe").sets);
