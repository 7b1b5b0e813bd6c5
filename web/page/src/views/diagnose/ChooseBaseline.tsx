import type { VNode } from "preact";
import { Icon } from "../../components/Icon.tsx";
import { attempt, onceRead } from "../../shell/opening.ts";
import { holdFiles } from "../../state/files.ts";

const CHOOSER_ID = "baseline-chooser";

function choose({ currentTarget }: { currentTarget: HTMLInputElement }): void {
  const files = [...(currentTarget.files ?? [])];
  currentTarget.value = "";
  if (files.length === 0) return;
  const changes = { diagnose_baseline: holdFiles(files), diagnose_digest: "" };
  attempt(async (attempted) => [await onceRead("diagnose", files, changes, attempted)]);
}

export function ChooseBaseline(): VNode {
  return (
    <>
      <input id={CHOOSER_ID} type="file" multiple hidden onChange={choose} />
      <button
        type="button"
        class="button compact"
        onClick={() => document.getElementById(CHOOSER_ID)?.click()}
      >
        <Icon name="file" />
        Compare with a baseline
      </button>
    </>
  );
}
