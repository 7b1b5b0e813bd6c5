// How to get a profile, and those that this browser has.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Card } from "../../components/Card.tsx";
import { Code } from "../../components/Code.tsx";
import { AS_TYPED } from "../../components/Field.tsx";
import { Badge } from "../../components/Note.tsx";
import { Term } from "../../components/Term.tsx";
import { quickLane } from "../../engine/lane.ts";
import { useAnswer } from "../../engine/useAnswer.ts";
import { chooseFile } from "../../shell/Intake.tsx";
import { Outcome } from "../../shell/Outcome.tsx";
import { takeLink } from "../../shell/profiles.ts";
import type { Taken } from "../../shell/views.ts";
import { linkIn } from "../../state/address.ts";
import { forget, useRemembered } from "../../state/remembered.ts";
import type { State } from "../../state/state.ts";
import { NO_OVERRIDES } from "../../state/state.ts";
import { goTo } from "../../state/store.ts";
import { EXAMPLE_BASE, inventedProfile } from "./example.ts";

const NOT_A_LINK =
  "That is not a Rooftile link. Give one that Share or rooftile upload made, from its http on.";

const show = (changes: Partial<State>): void => goTo({ ...NO_OVERRIDES, ...changes });

async function openExample(): Promise<void> {
  const answer = await quickLane.ask({ command: "profile", device: EXAMPLE_BASE });
  if (answer && "report" in answer)
    show({ device: "", profile: JSON.stringify(inventedProfile(answer.report.profile)) });
}

function LinkForm({ state }: { state: State }): VNode {
  const [text, setText] = useState("");
  const [refusal, setRefusal] = useState<Taken>();

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    const link = linkIn(text);
    const taken = link ? await takeLink(link, state, false) : { refusal: NOT_A_LINK };
    if ("refusal" in taken) return setRefusal(taken);
    setRefusal(undefined);
    setText("");
    show(taken.changes);
  }

  return (
    <form class="field" aria-label="Load by link" onSubmit={submit}>
      <label for="profile-link">Link to a profile</label>
      <div class="row inline-form">
        <input
          {...AS_TYPED}
          id="profile-link"
          inputMode="url"
          placeholder="https://…/p/…"
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
        />
        <button type="submit" class="button">
          Load
        </button>
      </div>
      {refusal && <Outcome taken={refusal} onDismiss={() => setRefusal(undefined)} />}
    </form>
  );
}

function Kept({ state }: { state: State }): VNode | null {
  const remembered = useRemembered();
  if (remembered.length === 0) return null;
  return (
    <div>
      <h3>Remembered in this browser</h3>
      <ul class="entries">
        {remembered.map((entry) => (
          <li key={entry.key}>
            <div>
              <button
                type="button"
                class="plain link"
                onClick={() => show({ device: "", profile: entry.profile })}
              >
                {entry.label}
              </button>{" "}
              <span class="small">
                {new Date(entry.savedAt).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}
              </span>
            </div>
            {entry.profile === state.profile && <span class="badge">In use</span>}
            <button
              type="button"
              class="button compact"
              aria-label={`Forget ${entry.label}`}
              onClick={() => forget(entry)}
            >
              Forget
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}

export function Measure({ state }: { state: State }): VNode {
  const probe = useAnswer(quickLane, { command: "probe" }, state).good?.report;
  return (
    <Card
      title="Measure your own device"
      tools={probe && <Badge tone="info">Probes are unsupported in the browser</Badge>}
    >
      <div class="halves">
        <div class="stack">
          <p class="muted">{probe?.answer}</p>
          {probe && <Code name="Run this instead" text={probe.command} />}
          <p class="small">
            <code>--quick</code> takes seconds, and <code>--upload URL</code> prints a link to the profile.
          </p>
        </div>
        <div class="stack">
          <p class="muted">
            Drop or paste a <Term id="profile">profile</Term>, or a link to one, anywhere on this page.
          </p>
          <div class="row">
            <button type="button" class="button" onClick={chooseFile}>
              Choose a file
            </button>
            <button type="button" class="button" onClick={openExample}>
              Try an example
            </button>
          </div>
          <LinkForm state={state} />
        </div>
      </div>
      <Kept state={state} />
    </Card>
  );
}
