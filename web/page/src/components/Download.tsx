// Text or bytes as a file.
import type { CoreError } from "@rooftile/wasm";
import { strToU8, zipSync } from "fflate";
import type { VNode } from "preact";
import { useId, useRef, useState } from "preact/hooks";
import { classes } from "./classes.ts";
import { Fault } from "./Field.tsx";
import { Icon } from "./Icon.tsx";
import { useOutOfDate } from "./useOutOfDate.ts";

export type SavedFile = readonly [name: string, content: string | Uint8Array<ArrayBuffer>];

export interface TextFile {
  name: string;
  text: string;
}

export const zipOf = (archive: string, files: readonly TextFile[]): SavedFile => [
  archive,
  zipSync(Object.fromEntries(files.map(({ name, text }) => [name, strToU8(text)]))),
];

function save([name, content]: SavedFile): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

interface Props {
  label?: string;
  look?: "compact" | "primary";
  disabled?: boolean;
  // Called only on a click, since a file can be far larger than what is shown of it.
  file(): SavedFile | Promise<SavedFile | CoreError | undefined>;
}

export function DownloadButton({ label = "Download", look, disabled, file }: Props): VNode {
  const [busy, setBusy] = useState(false);
  const [fault, setFault] = useState<string>();
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const outOfDate = useOutOfDate(button);

  async function write(): Promise<void> {
    if (busy) return;
    setBusy(true);
    setFault(undefined);
    try {
      const written = await file();
      if (written && "message" in written) setFault(written.message);
      else if (written) save(written);
    } catch (error) {
      setFault(`The file could not be written: ${(error as Error).message}`);
    } finally {
      setBusy(false);
    }
  }

  return (
    <>
      <button
        type="button"
        class={classes("button", look)}
        ref={button}
        disabled={disabled || outOfDate}
        aria-busy={busy}
        onClick={write}
      >
        <Icon name="download" />
        {busy ? "Writing…" : label}
      </button>
      <Fault id={id} message={fault} />
    </>
  );
}
