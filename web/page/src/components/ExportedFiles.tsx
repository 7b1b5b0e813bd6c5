// The files of an export: each to read and copy, and all of them as one download.
import type { VNode } from "preact";
import { Code } from "./Code.tsx";
import { DownloadButton, type TextFile, zipOf } from "./Download.tsx";
import { Fold } from "./Fold.tsx";
import { plural } from "./format.ts";

const MOST_UNFOLDED = 2;

interface Props {
  files: readonly TextFile[];
  target: string; // It names the zip.
  stale?: boolean;
}

export function ExportedFiles({ files, target, stale }: Props): VNode {
  const listings = files.map(({ name, text }) => (
    <Code key={name} name={name} text={text} file stale={stale} />
  ));
  const archive = `rooftile-${target}.zip`;
  return (
    <>
      {/* Only a zip keeps a folder. */}
      {(files.length > 1 || files[0]?.name.includes("/")) && (
        <div class="row">
          <DownloadButton
            label={`Download ${archive}`}
            look="primary"
            disabled={stale}
            file={() => zipOf(archive, files)}
          />
        </div>
      )}
      {files.length > MOST_UNFOLDED ? <Fold title={plural(files.length, "file")}>{listings}</Fold> : listings}
    </>
  );
}
