import { reportOf, timesTable } from "../accuracy.ts";

export default (): string => timesTable([...reportOf("attention").sets, ...reportOf("all_reduce").sets]);
