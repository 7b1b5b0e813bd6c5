import type { ComponentChildren, VNode } from "preact";
import { classes } from "../components/classes.ts";
import type { State, ViewId } from "../state/state.ts";
import { attempt, takeIn } from "./opening.ts";

interface Props {
  to: ViewId;
  files: readonly File[];
  changes?: Partial<State>;
  compact?: boolean;
  children: ComponentChildren;
}

// A trace answers the questions of two views, and should not have to be opened twice.
export function HandOver({ to, files: [first, ...others], changes, compact, children }: Props): VNode {
  function open(): void {
    if (first) attempt(async (attempted) => [await takeIn(to, [first, ...others], attempted, changes)]);
  }
  return (
    <button type="button" class={classes("button", compact && "compact")} onClick={open}>
      {children}
    </button>
  );
}
