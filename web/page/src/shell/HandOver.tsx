import type { ComponentChildren, VNode } from "preact";
import { classes } from "../components/classes.ts";
import type { State, ViewId } from "../state/state.ts";
import { goTo } from "../state/store.ts";
import { viewOf } from "./views.ts";

interface Props {
  to: ViewId;
  files: readonly File[];
  changes?: Partial<State>;
  compact?: boolean;
  children: ComponentChildren;
}

// A trace answers the questions of two views, and should not have to be opened twice.
export function HandOver({ to, files: [first, ...others], changes, compact, children }: Props): VNode {
  async function open(): Promise<void> {
    const taken = first && (await viewOf(to).intake?.take([first, ...others]));
    if (taken && "changes" in taken) goTo({ view: to, ...taken.changes, ...changes });
  }
  return (
    <button type="button" class={classes("button", compact && "compact")} onClick={open}>
      {children}
    </button>
  );
}
