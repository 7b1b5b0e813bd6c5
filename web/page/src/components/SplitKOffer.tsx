// What split-K would gain, and the click that lets it in.
import type { SplitKGain } from "@rooftile/wasm";
import type { VNode } from "preact";
import { update } from "../state/store.ts";
import { Note } from "./Note.tsx";

interface Props {
  gain: SplitKGain | null;
  setting: "split_k" | "workload_split_k";
}

export function SplitKOffer({ gain, setting }: Props): VNode | null {
  if (!gain) return null;
  return (
    <Note tone="info">
      {gain.text} If your kernel can split K,{" "}
      <button type="button" class="plain link" onClick={() => update({ [setting]: "true" })}>
        allow split-K
      </button>
      .
    </Note>
  );
}

// An export's notes, without the one that the offer stands for.
export const notesBeside = (gain: SplitKGain | null | undefined, notes: readonly string[]): string[] =>
  notes.filter((note) => !gain || !note.startsWith(gain.text));
