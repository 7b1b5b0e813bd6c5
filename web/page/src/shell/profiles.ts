// A profile arrives as text or by a link, and becomes the device.
import { quickLane } from "../engine/lane.ts";
import { openLink } from "../state/address.ts";
import { remember } from "../state/remembered.ts";
import { placeOf } from "../state/server.ts";
import type { State, ViewId } from "../state/state.ts";
import { viewIn } from "../state/state.ts";
import { explain } from "./linkFaults.ts";
import { type Taken, viewOf } from "./views.ts";

// A GPU is there to be ranked for, and a CPU to be looked at.
export async function firstView(profile: string): Promise<ViewId> {
  const answer = await quickLane.ask({ command: "profile", device: profile });
  return answer && "report" in answer && answer.report.cannot_rank ? "devices" : "rank";
}

// The core takes JSON as people type it, which the browser does not.
function strictText(typed: string, read: object): string {
  try {
    return JSON.stringify(JSON.parse(typed));
  } catch {
    return JSON.stringify(read);
  }
}

export async function takeProfile(pasted: string, source: string, state: State): Promise<Taken> {
  // Without a chat's fences or a terminal's prompts.
  const text = pasted.slice(Math.max(pasted.indexOf("{"), 0), pasted.lastIndexOf("}") + 1 || undefined);
  // Checked first, so that a bad file does not replace a good GPU.
  const answer = await quickLane.ask({ command: "profile", device: text });
  if (!answer || "error" in answer) {
    return {
      refusal: `The GPU is unchanged, as ${source} is not a usable profile. ${answer?.error.message}`,
    };
  }
  const {
    kind,
    cannot_rank,
    profile: { device },
  } = answer.report;
  const profile = strictText(text, answer.report.profile);
  const kept = remember(device.name, profile)
    ? "This browser remembers it."
    : "This browser's storage is full or blocked, so only the address holds it.";
  const leaves = cannot_rank && !viewOf(viewIn(state)).acceptsCpu;
  return {
    changes: {
      device: "",
      profile,
      ...(leaves && { view: "devices" }),
    },
    notice: `The ${kind === "cpu" ? "device" : "GPU"} is now ${device.name}, from ${source}. ${kept}`,
  };
}

// `whole` takes the link's view and settings too, if it has any.
export async function takeLink(link: URL, state: State, whole: boolean): Promise<Taken> {
  const opened = await openLink(link, firstView);
  if (opened.fault === "unreachable" && placeOf(link)?.site.origin !== location.origin) {
    return {
      refusal: `This page could not fetch the profile from ${link.host}: that server is down, or this one lets its page reach no other.`,
      elsewhere: link.href,
    };
  }
  if (opened.fault) return { refusal: explain(opened).join(". ") };
  if (whole && link.hash !== "") return { changes: opened.state };
  const { device, profile, sms, clock_mhz, dram_gbps } = opened.state;
  const taken = profile ? await takeProfile(profile, "the link", state) : { changes: { device, profile } };
  return "changes" in taken ? { ...taken, changes: { sms, clock_mhz, dram_gbps, ...taken.changes } } : taken;
}
