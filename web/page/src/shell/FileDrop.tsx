// What a view shows until it has a file. The shell takes the drop, as it does anywhere on the page.
import type { ComponentChildren, VNode } from "preact";
import { Code } from "../components/Code.tsx";
import { Icon } from "../components/Icon.tsx";
import { Note } from "../components/Note.tsx";
import { chooseFile, chooseFolder } from "./Intake.tsx";

export interface Example {
  label: string;
  open(): void;
}

interface Props {
  title: string; // What a file would tell: "Find the kernel to work on".
  children: ComponentChildren; // Which files it reads.
  examples: readonly Example[];
  presets?: { caption: string; examples: readonly Example[] }; // A row of their own.
  commands: Readonly<Record<string, string>>; // That make such a file, by caption.
  folders?: boolean;
  lost?: boolean; // The state has a ticket whose files this tab does not hold.
}

const buttonsOf = (examples: readonly Example[]): VNode[] =>
  examples.map(({ label, open }) => (
    <button key={label} type="button" class="button" onClick={open}>
      {label}
    </button>
  ));

export function FileDrop({ title, children, examples, presets, commands, folders, lost }: Props): VNode {
  return (
    <section class="stack" aria-label={title}>
      <div class="stack file-drop">
        <Icon name="file" />
        <h2 class="headline">{title}</h2>
        <div class="muted">{children}</div>
        {lost && (
          <Note tone="warn">
            The address does not hold the files, and a reload forgets them. Open them again, and the options
            that were set for them apply.
          </Note>
        )}
        <div class="row">
          <button type="button" class="button primary" onClick={chooseFile}>
            Choose files
          </button>
          {folders && (
            <button type="button" class="button" onClick={chooseFolder}>
              Choose a folder
            </button>
          )}
          {buttonsOf(examples)}
        </div>
        {presets && (
          <fieldset class="row">
            <legend class="muted">{presets.caption}</legend>
            {buttonsOf(presets.examples)}
          </fieldset>
        )}
        <p class="small">
          Or drop or paste anywhere on this page. Files are read in your browser, and stay there.
        </p>
      </div>
      <div class="captures">
        {Object.entries(commands).map(([name, text]) => (
          <Code key={name} name={name} text={text} />
        ))}
      </div>
    </section>
  );
}
