// The sweep's files as a zip, or its merged results.
import type { BridgeReport, CoreError, Request } from "@rooftile/wasm";
import type { VNode } from "preact";
import { DownloadButton, type SavedFile, zipOf } from "../../components/Download.tsx";
import { slowLane } from "../../engine/lane.ts";

interface Props {
  request: Request<"bridge">;
  files: readonly File[];
  stage: BridgeReport["stage"];
  folder: string;
  disabled: boolean;
}

export function Download({ request, files, stage, folder, disabled }: Props): VNode {
  const name = stage === "export" ? `${folder}.zip` : "master_results.csv";

  async function write(): Promise<SavedFile | CoreError | undefined> {
    const answer = await slowLane.ask({ ...request, top: 0, with_text: true }, undefined, { files });
    if (!answer || "error" in answer) return answer?.error;
    const written = answer.report.files;
    if (stage === "report") return [name, written[0]?.text ?? ""];
    return zipOf(
      name,
      written.map((file) => ({ name: `${folder}/${file.name}`, text: file.text ?? "" })),
    );
  }

  const label = stage === "export" ? "Download the sweep as a zip" : `Download ${name}`;
  return <DownloadButton label={label} look="primary" disabled={disabled} file={write} />;
}
