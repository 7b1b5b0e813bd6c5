// The answer, as a sentence, with how far to trust it.

import type { Estimate, Family, MoeLayer, Problem, RankReport } from "@rooftile/wasm";
import type { ComponentChildren, VNode } from "preact";
import { AnswerCard, JumpButton } from "../../components/AnswerCard.tsx";
import { EvidenceBadge } from "../../components/Evidence.tsx";
import { FAMILY_NAMES } from "../../components/fields.ts";
import { count, deviceText, operandTypes, sentence, timeRange, timeScale } from "../../components/format.ts";
import { Note, Notes } from "../../components/Note.tsx";
import { SplitKOffer } from "../../components/SplitKOffer.tsx";
import { Term } from "../../components/Term.tsx";

export function scalesText({ scales, group_size, zero_points }: Problem | MoeLayer): string | false {
  if (scales === "block") return "block scales";
  return scales === "group" && `groups of ${group_size}${zero_points ? " with zero points" : ""}`;
}

export const copiesText = ({ copies }: Problem | MoeLayer): string | false =>
  copies > 0 && `${count(copies)} ${copies === 1 ? "copy" : "copies"}`;

// It comes from the report and not from the form, so a stale answer still says what it answers.
function question({ problem, device, family, model }: RankReport): (string | false)[] {
  return [
    `${problem.m}x${problem.n}x${problem.k}`,
    problem.batch > 1 && `batch of ${count(problem.batch)}`,
    problem.groups > 1 && `${count(problem.groups)} groups`,
    `${operandTypes(problem)} to ${problem.out_dtype}`,
    scalesText(problem),
    problem.quantises_a && "quantising A",
    copiesText(problem),
    FAMILY_NAMES[family],
    deviceText(device),
    model === "closed-form" && "closed form",
  ];
}

export function RangeAndBasis({ row }: { row: Estimate }): VNode {
  return (
    <p class="row trust">
      <span>
        <Term id="range" /> <strong>{timeRange(row.low_us, row.high_us, timeScale(row.predicted_us))}</strong>
      </span>
      <EvidenceBadge evidence={row.rests_on} />
      <span class="small">{sentence(row.basis.replace(/^[^:]*: /, ""))}</span>
    </p>
  );
}

export interface AnswerProps<Report> {
  report: Report;
  review: VNode; // The button that copies it.
  children?: ComponentChildren;
}

export const actionsOf = (review: VNode, family: Family): ComponentChildren => (
  <>
    {review}
    {family !== "library" && <JumpButton to="target">Export</JumpButton>}
  </>
);

export function Answer({ report, review, children }: AnswerProps<RankReport>): VNode {
  const [best] = report.configs;
  return (
    <AnswerCard question={question(report)} answer={report.answer} actions={actionsOf(review, report.family)}>
      <RangeAndBasis row={best} />
      {report.heuristic_pick && <p>{report.heuristic_pick.answer}</p>}
      {children}
      <SplitKOffer gain={report.split_k_gain} setting="split_k" />
      {best.needs && <Note tone="info">{sentence(best.needs)}</Note>}
      <Notes tone="warn" texts={report.warnings} />
    </AnswerCard>
  );
}
