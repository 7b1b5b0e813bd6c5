// New files take the place of what is open only once they have been read. Until then, and if they are refused,
// the page stays as it is.
import type { Command, CoreError, Request } from "@rooftile/wasm";
import { filesText } from "../components/format.ts";
import { labelOf } from "../engine/controls.ts";
import { CRASHED, type Reading, slowLane } from "../engine/lane.ts";
import { settingsAfter } from "../engine/settings.ts";
import type { Job } from "../engine/useJob.ts";
import { heldFiles } from "../state/files.ts";
import { VIEW_KEYS } from "../state/keys.ts";
import { changed, hasWork, keptFor } from "../state/scopes.ts";
import type { Key, State, ViewId } from "../state/state.ts";
import { currentState, goTo } from "../state/store.ts";
import { Watched } from "../state/watched.ts";
import { type FirstQuestion, type Refusal, type Taken, viewOf } from "./views.ts";

// No option makes such a file readable.
const UNREADABLE = ["unknown_format", "limit_exceeded", CRASHED];

export interface Attempt {
  state: State;
  signal: AbortSignal;
  show(name: string, progress?: number): void;
}

interface Opening {
  reading?: { name: string; job: Pick<Job, "busy" | "progress" | "cancelled" | "cancel" | "restart"> };
  outcomes: readonly Taken[];
  again?(): void;
}

export const opening = new Watched<Opening>({ outcomes: [] });

let latest: AbortController | undefined;

export const changesOf = (outcomes: readonly Taken[]): Partial<State> =>
  Object.assign({}, ...outcomes.map((outcome) => ("changes" in outcome ? outcome.changes : {})));

// It ends any attempt before it.
export async function attempt(work: (attempt: Attempt) => Promise<Taken[]>): Promise<void> {
  const state = currentState();
  if (!state) return;
  latest?.abort();
  const controller = new AbortController();
  latest = controller;
  const { signal } = controller;
  const again = (): void => void attempt(work);

  function show(name: string, progress?: number): void {
    if (signal.aborted) return;
    const cancel = (): void => {
      controller.abort();
      opening.value = { reading: { name, job: { ...job, cancelled: true } }, outcomes: [] };
    };
    const job = { busy: true, progress, cancelled: false, cancel, restart: again };
    opening.value = { reading: { name, job }, outcomes: [] };
  }

  scrollTo(0, 0);
  const outcomes = await work({ state, signal, show }).catch(({ message }: Error) => [{ refusal: message }]);
  if (signal.aborted) return;
  controller.abort(); // A worker's last report of progress may still be on its way.
  goTo(changesOf(outcomes));
  opening.value = { outcomes, again };
}

function usualQuestion(view: ViewId, state: State): FirstQuestion {
  const ticket = `${view}_files` as Key;
  const keys: readonly Key[] = VIEW_KEYS[view];
  const fields = keys.filter((key) => key !== ticket).map((key) => ({ key }));
  const request = { ...settingsAfter(`${view}_`, state, fields), command: view } as Request<Command>;
  return { lane: slowLane, request, files: heldFiles(state[ticket]) };
}

function refusalOf(name: string, { code, message }: CoreError, changes: Partial<State>): Refusal {
  return {
    refusal: `Could not open ${name}. ${message.replace(`${name}: `, "")}`,
    anyway: UNREADABLE.includes(code) ? undefined : changes,
    crashed: code === CRASHED,
  };
}

// Shows that `files` are being read, and then how far.
export function readingOf(files: readonly File[], { show }: Attempt): Reading {
  const name = filesText(files);
  show(name);
  return { files, onProgress: (fraction) => show(name, fraction < 1 ? fraction : undefined) };
}

// The same `changes`, if the view can read the `files` that they bring. Otherwise why it cannot.
export async function onceRead(
  view: ViewId,
  files: readonly File[],
  changes: Partial<State>,
  attempted: Attempt,
): Promise<Taken> {
  const { state, signal } = attempted;
  const { onProgress } = readingOf(files, attempted);
  const next = changed(state, changes);
  const question = (await viewOf(view).intake?.firstQuestion?.(next)) ?? usualQuestion(view, next);
  const reading = question.files && { files: question.files, onProgress };
  const answer = await question.lane.askAhead(question.request, signal, reading);
  signal.throwIfAborted();
  if (!answer || "report" in answer) return { changes };
  // An empty view loses nothing, and shows an option's fault beside that option.
  const isOfOption = labelOf(question.request.command, answer.error.field);
  return isOfOption && !hasWork(view, state)
    ? { changes }
    : refusalOf(filesText(files), answer.error, changes);
}

// `others` are further changes, made only if the files are taken.
export async function takeIn(
  view: ViewId,
  files: [File, ...File[]],
  attempted: Attempt,
  others: Partial<State> = {},
): Promise<Taken> {
  const taken = (await viewOf(view).intake?.take(files)) ?? { changes: {} };
  if ("refusal" in taken) return taken;
  const kept = await keptFor(view, files, changed(attempted.state, others));
  const read = await onceRead(view, files, { view, ...taken.changes, ...kept, ...others }, attempted);
  return "refusal" in read ? read : { ...taken, ...read };
}
