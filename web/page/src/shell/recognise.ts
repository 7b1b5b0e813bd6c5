// What dropped, opened or pasted files are, by their content, and what they change.
import type { FileKind } from "@rooftile/wasm";
import { filesText } from "../components/format.ts";
import { quickLane } from "../engine/lane.ts";
import { isInFolder, readText } from "../state/files.ts";
import { changed } from "../state/scopes.ts";
import { type State, VIEW_IDS, type ViewId, viewIn } from "../state/state.ts";
import { MAX_FILES } from "./arrivals.ts";
import { type Attempt, changesOf, readingOf, takeIn } from "./opening.ts";
import { takeProfile } from "./profiles.ts";
import { type Taken, viewOf } from "./views.ts";

const MAX_PROFILE_MIB = 1;
const MAX_REFUSALS = 3;

interface Recognised {
  file: File;
  kinds: readonly FileKind[]; // The best fit first.
  isModel?: boolean;
  device?: string | null; // The catalogue's GPU that a trace names in its opening.
  fault?: string; // Why there is none.
}

async function recognise(file: File): Promise<Recognised> {
  const answer = await quickLane.ask({ command: "recognise" }, undefined, { files: [file] });
  if (answer && "report" in answer) {
    const { kinds, is_model, device } = answer.report;
    return { file, kinds, isModel: is_model, device };
  }
  const message = answer?.error.message ?? "";
  return {
    file,
    kinds: [],
    fault: message.includes(file.name) ? message : `Could not recognise ${file.name}. ${message}`,
  };
}

export const isKnown = async (file: File): Promise<boolean> => (await recognise(file)).kinds.length > 0;

const fits = (id: ViewId, { kinds }: Recognised): boolean =>
  kinds.some((kind) => kind === viewOf(id).intake?.kind || kind === viewOf(id).intake?.also);

// The open view keeps what it can read. Otherwise the view that is the best fit for most files takes them.
function chooseView(files: readonly Recognised[], open: ViewId): ViewId | undefined {
  const candidates = VIEW_IDS.filter((id) => files.some((file) => fits(id, file)));
  const votes = (id: ViewId): number =>
    files.filter(({ kinds }) => kinds[0] === viewOf(id).intake?.kind).length;
  const claimant = candidates.find((id) => viewOf(id).intake?.decisive && votes(id) > 0);
  if (claimant && files.length > 1) return claimant;
  if (candidates.includes(open)) return open;
  return candidates.toSorted((a, b) => votes(b) - votes(a))[0];
}

// Of a folder, only that nothing in it was known, unless a file has a better reason than that.
function refusals(files: readonly Recognised[]): Taken[] {
  const reported = files.filter(
    ({ file, fault }) => !isInFolder(file) || !fault?.startsWith("Could not recognise"),
  );
  if (reported.length === 0 && files.length > 0)
    return [{ refusal: "Could not recognise any file in that folder." }];
  return reported
    .slice(0, MAX_REFUSALS)
    .map(({ file, fault }) => ({ refusal: fault ?? `No view reads ${file.name}.` }));
}

// A config goes with the run that it came with, or else with the one that is open, in place of its last config.
async function takeWithModel(files: readonly Recognised[], attempted: Attempt): Promise<Taken | undefined> {
  const { state } = attempted;
  const view = VIEW_IDS.find((id) => viewOf(id).intake?.matchesModel);
  const intake = view && viewOf(view).intake;
  if (!intake || !files.some(({ isModel }) => isModel)) return undefined;
  const isRun = ({ kinds }: Recognised): boolean => kinds[0] === intake.kind;
  const held = files.some(isRun) || viewIn(state) !== view ? [] : (intake.matchesModel?.(state) ?? []);
  const kept = (await Promise.all(held.map(recognise))).filter(
    ({ file, isModel }) => !isModel && !file.name.includes("hf_quant_config"),
  );
  const all = [...kept, ...files];
  const [first, ...more] = all.map(({ file }) => file);
  if (!first || !all.some(isRun)) return undefined;
  const { diagnose_gpu, diagnose_baseline } = state;
  return takeIn(
    view,
    [first, ...more],
    attempted,
    held.length > 0 ? { diagnose_gpu, diagnose_baseline } : {},
  );
}

// A profile of the user's own may well be of that very GPU, so it stays.
async function tracedGpu(
  view: ViewId,
  files: readonly Recognised[],
  attempted: Attempt,
): Promise<Partial<State>> {
  const findGpu = viewOf(view).intake?.findGpu;
  const trace = files.find((file) => fits(view, file) && file.kinds.includes("profiler"));
  if (!findGpu || !trace || attempted.state.profile) return {};
  const device =
    files.find((file) => file.device)?.device ??
    (await findGpu(readingOf([trace.file], attempted), attempted.signal));
  return device ? { device } : {};
}

async function takeForView(files: readonly Recognised[], attempted: Attempt): Promise<Taken[]> {
  const matched = await takeWithModel(files, attempted);
  if (matched) return [matched];
  const view = chooseView(files, viewIn(attempted.state));
  const [first, ...more] = files.filter((file) => view && fits(view, file)).map(({ file }) => file);
  if (!view || !first) return refusals(files);

  const unknown = files.filter(({ kinds }) => kinds.length === 0).map(({ file }) => file);
  const given: [File, ...File[]] = [first, ...more, ...unknown];
  const filled = await viewOf(viewIn(attempted.state)).fillFrom?.(given, attempted.state);
  const taken = filled ?? (await takeIn(view, given, attempted, await tracedGpu(view, files, attempted)));
  const misfits = files.filter(
    (other) => other.kinds.length > 0 && !fits(view, other) && !isInFolder(other.file),
  );
  return [
    taken,
    ...misfits.map(({ file }) => ({
      refusal: `${file.name} is for another view than ${viewOf(view).title}. Open it alone.`,
    })),
  ];
}

const refused = (error: Error): Taken => ({ refusal: error.message });

// Profiles first, so that a profile and its timings can come together.
export async function takeAll(arrivals: readonly File[], attempted: Attempt): Promise<Taken[]> {
  if (arrivals.length === 0) return [{ refusal: "That folder has no files." }];
  if (arrivals.length > MAX_FILES) {
    return [{ refusal: `That is over the page's limit of ${MAX_FILES} files. Give the folder of one run.` }];
  }
  // The first file waits for the rest of the WebAssembly to download.
  attempted.show(filesText(arrivals));
  const files = await Promise.all(arrivals.map(recognise));
  attempted.signal.throwIfAborted();
  const isProfile = ({ kinds }: Recognised): boolean => kinds[0] === "profile";
  const { state } = attempted;
  const profiles = await Promise.all(
    files.filter(isProfile).map(({ file }) =>
      readText(file, MAX_PROFILE_MIB)
        .then((text) => takeProfile(text, file.name, state))
        .catch(refused),
    ),
  );
  // A CPU's profile may lead to another view, which has no say in who reads the rest.
  const withProfile = { ...changed(state, changesOf(profiles)), view: state.view };
  const rest = await takeForView(
    files.filter((file) => !isProfile(file)),
    { ...attempted, state: withProfile },
  ).catch(refused);
  return [...profiles, rest].flat();
}
