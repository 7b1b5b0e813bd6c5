// What every view starts with: the question in small print, and the answer as a sentence.
import { type ComponentChildren, Fragment, toChildArray, type VNode } from "preact";
import { classes } from "./classes.ts";
import { Icon } from "./Icon.tsx";
import { Note } from "./Note.tsx";

interface Props {
  question: readonly ComponentChildren[]; // Its parts. Empty ones are left out.
  answer: string;
  actions?: ComponentChildren; // The next steps: beside the sentence where there is room, or else last.
  stale?: boolean;
  children?: ComponentChildren;
}

export function AnswerCard({ question, answer, actions, stale, children }: Props): VNode {
  return (
    <section class={classes("card answer", stale && "stale")} aria-label="Answer">
      <div class="sentence">
        <p class="eyebrow">
          {question.filter(Boolean).map((part, index) => (
            <Fragment key={index}>
              {index > 0 && "\u00a0\u00a0·  "}
              {part}
            </Fragment>
          ))}
        </p>
        <h2 class="headline" aria-live="polite">
          {answer.replace(/(\d) (µs|ms|s)\b/g, "$1\u00a0$2")}
        </h2>
      </div>
      {children}
      {toChildArray(actions).length > 0 && <div class="row actions">{actions}</div>}
    </section>
  );
}

// Scrolls to a card further down, and puts the keyboard in its field of this id.
export function jumpTo(fieldId: string): void {
  const field = document.getElementById(fieldId);
  field?.focus({ preventScroll: true });
  field?.closest("section")?.scrollIntoView();
}

export function JumpButton({ to, children }: { to: string; children: ComponentChildren }): VNode {
  return (
    <button type="button" class="button" onClick={() => jumpTo(to)}>
      <Icon name="down" />
      {children}
    </button>
  );
}

interface StatusProps {
  fault?: string; // Why the last request failed.
  marked?: boolean; // Some field shows that fault already.
  answered: boolean; // An answer is on the screen, if only an earlier one.
}

// Above an answer that is missing, or is not that of what is now asked.
export function AnswerStatus({ fault, marked, answered }: StatusProps): VNode | null {
  if (!fault) return answered ? null : <p class="card muted">Starting the model…</p>;
  return (
    <>
      {!marked && <Note tone="bad">{fault}</Note>}
      {(answered || marked) && (
        <Note tone="warn">
          {answered ? "Out of date: this is the last good answer." : "There is no answer yet."}
          {marked && " Correct the marked field."}
        </Note>
      )}
    </>
  );
}
