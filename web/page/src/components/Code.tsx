// Text to take away: by the clipboard, or as a file.
import type { ComponentChildren, VNode } from "preact";
import { useOpened } from "../state/store.ts";
import { CopyButton } from "./Copy.tsx";
import { PROFILE_FILE } from "./command.ts";
import { DownloadButton } from "./Download.tsx";
import { Scroller } from "./Scroller.tsx";

const NAMES_PROFILE = /(--device|rooftile devices) profile\.json\b/;

interface Props {
  name: string;
  text: string;
  file?: boolean; // `name` is a file's, and can be downloaded.
  stale?: boolean; // It no longer answers what is asked, so it must not be taken.
}

// A line may break between a command's words, but not after an option's hyphens.
const wordsOf = (text: string): ComponentChildren =>
  text.split(/(\S*-\S*)/).map((part, index) => (index % 2 ? <span key={index}>{part}</span> : part));

// A command calls the user's profile by this name, and whoever got it by a link has no such file.
function ProfileButton(): VNode | null {
  const opened = useOpened();
  const profile = opened && !opened.fault && opened.state.profile;
  return profile ? (
    <DownloadButton label={PROFILE_FILE} look="compact" file={() => [PROFILE_FILE, profile]} />
  ) : null;
}

export function Code({ name, text, file, stale }: Props): VNode {
  return (
    <figure class={file ? "code file" : "code"} aria-label={name}>
      <figcaption class="row">
        <span>{name}</span>
        {file && <DownloadButton look="compact" disabled={stale} file={() => [name, text]} />}
        {!file && NAMES_PROFILE.test(text) && <ProfileButton />}
        <CopyButton text={() => text} disabled={stale} />
      </figcaption>
      <Scroller label={`Text of ${name}`}>
        <pre>{file ? text : wordsOf(text)}</pre>
      </Scroller>
    </figure>
  );
}

export function CommandLine(props: Pick<Props, "text" | "stale">): VNode {
  return <Code name="The same on the command line" {...props} />;
}
