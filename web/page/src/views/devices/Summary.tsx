// The device in a sentence, and whether it is normal.
import type { ProfileReport } from "@rooftile/wasm";
import type { ComponentChildren, VNode } from "preact";
import { AnswerCard } from "../../components/AnswerCard.tsx";
import { DownloadButton } from "../../components/Download.tsx";
import { count, plural } from "../../components/format.ts";
import { Note, Notes, type Tone } from "../../components/Note.tsx";
import { update } from "../../state/store.ts";
import { figureText, figureValue, peakText, profileFile } from "./figures.ts";

// The first of each list that the device has.
const HEADLINE_PEAKS = [
  [
    ["matrix_bf16_ops_per_s", "in bf16"],
    ["matrix_fp16_ops_per_s", "in fp16"],
    ["vector_fp32_ops_per_s", "in fp32"],
  ],
  [["dram_bytes_per_s", "from DRAM"]],
] as const;

// Measured figures and published ones are never mixed in it.
function headline({ profile, peaks }: ProfileReport): string {
  const measured = (id: string): string | undefined =>
    peaks.filter(({ figure }) => figure === id).map(peakText)[0];
  const published = (id: string): string | undefined => {
    const value = figureValue(profile, id);
    return value === undefined ? undefined : figureText(id, value);
  };
  for (const [verb, textOf] of [
    ["reached", measured],
    ["is rated at", published],
  ] as const) {
    const parts = HEADLINE_PEAKS.flatMap((choices) =>
      choices.flatMap(([id, words]) => (textOf(id) ? `${textOf(id)} ${words}` : [])).slice(0, 1),
    );
    if (parts.length > 0) return `${profile.device.name} ${verb} ${parts.join(" and ")}`;
  }
  return profile.device.name;
}

function context({ profile, kind }: ProfileReport): ComponentChildren[] {
  const { device, probe, measurements, calibrations } = profile;
  const units = figureValue(profile, "sms");
  return [
    `${kind.toUpperCase()}, ${device.arch}`,
    units && plural(units, kind === "cpu" ? "thread" : "SM"),
    probe?.driver,
    measurements.length > 0 &&
      `${plural(measurements.length, "measurement")}${probe?.quick ? " of a quick probe" : ""}`,
    ...calibrations.map(({ family, timings }) => `${family} calibrated on ${count(timings)} timings`),
  ];
}

function toneOf({ peaks, warnings }: ProfileReport): Tone {
  if (peaks.some(({ standing }) => standing === "slow" || standing === "fast")) return "warn";
  return warnings.length === 0 && peaks.some(({ standing }) => standing === "normal") ? "good" : "info";
}

export function Summary({ report }: { report: ProfileReport }): VNode {
  const { profile, summary, cannot_rank, kind } = report;
  const actions = (
    <>
      {!cannot_rank && (
        <button type="button" class="button" onClick={() => update({ view: "rank" })}>
          Rank configs for it
        </button>
      )}
      <DownloadButton label="Download profile" file={() => profileFile(profile)} />
    </>
  );
  return (
    <AnswerCard question={context(report)} answer={headline(report)} actions={actions}>
      <Notes tone="warn" texts={report.warnings} />
      <Note tone={toneOf(report)}>{summary}</Note>
      {cannot_rank && kind === "gpu" && <Note tone="warn">{cannot_rank}</Note>}
      <Notes tone="info" texts={profile.probe?.notes} />
    </AnswerCard>
  );
}
