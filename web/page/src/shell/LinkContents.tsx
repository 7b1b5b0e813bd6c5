// What a link to the open view holds, and how that is told to whoever copies it.
import type { VNode } from "preact";
import { Note } from "../components/Note.tsx";
import { COMMON_KEYS } from "../state/keys.ts";
import { BLANK, EXAMPLE, keysShown, type State, viewIn } from "../state/state.ts";
import { viewOf } from "./views.ts";

// What other views hold stays behind. The example's shape stands in for the user's, so that Rank has one.
export function shareable(state: State): State {
  const keys = [...COMMON_KEYS, ...keysShown(state)];
  const { m, n, k } = EXAMPLE;
  return { ...BLANK, m, n, k, ...Object.fromEntries(keys.map((key) => [key, state[key]])) };
}

export function LinkContents({ state }: { state: State }): VNode {
  const view = viewOf(viewIn(state));
  const contents = [
    state.profile ? "your whole device profile" : "which GPU you chose",
    ...view.reveals(state),
  ];
  const omissions = [...(view.withholds?.(state) ?? []), "anything from the other views"];
  const warning = view.linkWarning?.(state);
  return (
    <>
      {warning && <Note tone="warn">{warning}</Note>}
      <p>Anyone who has the link can read {new Intl.ListFormat("en").format(contents)}.</p>
      <p>It does not hold {new Intl.ListFormat("en", { type: "disjunction" }).format(omissions)}.</p>
    </>
  );
}
