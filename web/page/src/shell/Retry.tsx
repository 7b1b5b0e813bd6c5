import type { VNode } from "preact";
import { Note } from "../components/Note.tsx";
import { useRetryAll } from "../engine/retry.ts";

// Above any view that a crash has left without an answer.
export function Retry(): VNode | null {
  const retryAll = useRetryAll();
  if (!retryAll) return null;
  return (
    <div class="notices">
      <Note tone="warn">
        The model stopped. Your settings and files are kept.{" "}
        <button type="button" class="plain link" onClick={retryAll}>
          Try again
        </button>
      </Note>
    </div>
  );
}
