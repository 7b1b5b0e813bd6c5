// The whole plan as one file, which the page shows only a part of.
import type { CoreError, ShapeFilter } from "@rooftile/wasm";
import type { VNode } from "preact";
import { DownloadButton, type SavedFile } from "../../components/Download.tsx";
import { type Source, workloadLane } from "./source.ts";

interface Props {
  source: Source;
  target: "csv" | "json";
  filter?: ShapeFilter;
}

export function TableDownload({ source, target, filter }: Props): VNode {
  async function write(): Promise<SavedFile | CoreError | undefined> {
    const request = { ...source.settings, command: "workload_export", target, filter } as const;
    const answer = await workloadLane.ask(request, undefined, { files: source.files });
    if (!answer || "error" in answer) return answer?.error;
    const [file] = answer.report.files;
    return file && [file.name, file.text];
  }
  return (
    <DownloadButton
      label={`Download ${target.toUpperCase()}`}
      look="compact"
      disabled={source.stale}
      file={write}
    />
  );
}
