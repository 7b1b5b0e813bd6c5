// The files that the view plans: the user's own, an example's, or those that a link carries.
import { useLayoutEffect } from "preact/hooks";
import type { TextFile } from "../../components/Download.tsx";
import { useJob } from "../../engine/useJob.ts";
import { heldFiles } from "../../state/files.ts";
import type { State } from "../../state/state.ts";
import { amend } from "../../state/store.ts";
import { EXAMPLES } from "./examples.ts";
import { type Source, workloadLane } from "./source.ts";
import { whyUncarried } from "./view.ts";

export interface Input {
  key: string; // The same only for the same files.
  files: readonly File[];
  texts?: readonly TextFile[]; // Of files that the user does not have, and the command names.
  title?: string;
  caveat?: string;
}

// By an example's name or a carried text. A request tells files apart by identity, so each is made once.
const made = new Map<string, Input>();

function once(id: string, texts: () => readonly TextFile[], about: Partial<Input>): Input {
  let input = made.get(id);
  if (!input) {
    const given = texts();
    const files = given.map(({ name, text }) => new File([text], name));
    input = { ...about, key: `text-${made.size}`, files, texts: given };
    made.set(id, input);
  }
  return input;
}

function carriedInput(carried: string): Input | undefined {
  const texts = (): TextFile[] =>
    JSON.parse(carried).map(({ name, text }: TextFile) => ({ name: name.trim(), text: text.trim() }));
  try {
    return once(carried, texts, {});
  } catch {
    return undefined; // The view asks for the files.
  }
}

export function inputOf({ workload_files, workload_example, workload_carried }: State): Input | undefined {
  const files = heldFiles(workload_files);
  if (files) return { key: workload_files, files };
  const example = Object.hasOwn(EXAMPLES, workload_example) && EXAMPLES[workload_example];
  if (!example) return carriedInput(workload_carried);
  return once(workload_example, () => [example.file], { title: example.label, caveat: example.caveat });
}

// Puts what stands for the user's files in the address, once they have a plan.
export function useCarrying(state: State, source: Source | undefined): void {
  const ticket = state.workload_files;
  const lacks = source && !source.stale && state.workload_carried === "" && heldFiles(ticket);
  const request = lacks ? ({ ...source.settings, command: "workload_carried" } as const) : undefined;
  const { good, error, busy } = useJob<"workload_carried">(workloadLane, request, source?.files);
  const carried = !busy && !error && good?.report.carried;
  const reason = (!busy && error?.message) || undefined;
  useLayoutEffect(() => {
    if (carried) amend({ workload_carried: carried });
    whyUncarried.set(ticket, reason);
  }, [carried, reason, ticket]);
}
