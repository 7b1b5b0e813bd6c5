import type { VNode } from "preact";
import { Note, withCode } from "../components/Note.tsx";
import { goTo } from "../state/store.ts";
import type { Taken } from "./views.ts";

// What became of a file or a link.
export function Outcome({ taken, onDismiss }: { taken: Taken; onDismiss(): void }): VNode | null {
  const refused = "refusal" in taken;
  if (!refused && !taken.notice) return null;
  const anyway = refused ? taken.anyway : undefined;
  function openAnyway(): void {
    goTo(anyway ?? {});
    onDismiss();
  }
  return (
    <Note tone={refused ? "bad" : "good"}>
      <span class="lines">{refused ? withCode(taken.refusal) : taken.notice}</span>{" "}
      {refused && taken.elsewhere && (
        <>
          <a class="link" href={taken.elsewhere} rel="noreferrer">
            Open it there
          </a>{" "}
        </>
      )}
      {anyway && (
        <>
          <button type="button" class="plain link" onClick={openAnyway}>
            Open it anyway, to change its options
          </button>{" "}
        </>
      )}
      <button type="button" class="plain link" onClick={onDismiss}>
        Dismiss
      </button>
    </Note>
  );
}
