// Text to take away: by the clipboard, or as a file.
import type { ComponentChildren, VNode } from "preact";
import { useOpened } from "../state/store.ts";
import { CopyButton } from "./Copy.tsx";
import { OTHER_PROFILE_FILE, PROFILE_FILE } from "./command.ts";
import { DownloadButton, type SavedFile, type TextFile, zipOf } from "./Download.tsx";
import { Scroller } from "./Scroller.tsx";

const DEVICE_ARGUMENT = /(?:--device|--compare|rooftile devices) (\S+)/g;

const ARCHIVE = "rooftile-inputs.zip";

interface Props {
  name: string;
  text: string;
  file?: boolean; // `name` is a file's, and can be downloaded.
  inputs?: readonly TextFile[]; // Files that a command names, and the user does not have.
  stale?: boolean; // It no longer answers what is asked, so it must not be taken.
}

// A line may break between a command's words, but not after an option's hyphens.
const wordsOf = (text: string): ComponentChildren =>
  text.split(/(\S*-\S*)/).map((part, index) => (index % 2 ? <span key={index}>{part}</span> : part));

// A command calls profiles by these names, and whoever got them by a link has no such files.
function useProfileFiles(command: string): TextFile[] {
  const opened = useOpened();
  if (!opened || opened.fault) return [];
  const { view, profile, versus_profile, workload_compare_profile } = opened.state;
  const named = [...command.matchAll(DEVICE_ARGUMENT)].map(([, name]) => name);
  return [
    { name: PROFILE_FILE, text: profile },
    { name: OTHER_PROFILE_FILE, text: view === "workload" ? workload_compare_profile : versus_profile },
  ].filter(({ name, text }) => text && named.includes(name));
}

function InputButtons({ text, inputs = [], stale }: Pick<Props, "text" | "inputs" | "stale">): VNode[] {
  const files = [...inputs, ...useProfileFiles(text)];
  const button = (label: string, file: () => SavedFile): VNode => (
    <DownloadButton key={label} label={label} look="compact" disabled={stale} file={file} />
  );
  // Only a zip keeps a folder.
  if (files.some(({ name }) => name.includes("/"))) return [button(ARCHIVE, () => zipOf(ARCHIVE, files))];
  return files.map(({ name, text }) => button(name, () => [name, text]));
}

export function Code({ name, text, file, inputs, stale }: Props): VNode {
  return (
    <figure class={file ? "code file" : "code"} aria-label={name}>
      <figcaption class="row">
        <span>{name}</span>
        {file && (
          <DownloadButton
            look="compact"
            disabled={stale}
            file={() => [name.slice(name.lastIndexOf("/") + 1), text]}
          />
        )}
        {!file && <InputButtons text={text} inputs={inputs} stale={stale} />}
        <CopyButton text={() => text} disabled={stale} />
      </figcaption>
      <Scroller label={`Text of ${name}`}>
        <pre>{file ? text : wordsOf(text)}</pre>
      </Scroller>
    </figure>
  );
}

export function CommandLine(props: Pick<Props, "text" | "inputs" | "stale">): VNode {
  return <Code name="The same on the command line" {...props} />;
}
