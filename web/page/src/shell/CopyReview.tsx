// The open view's answer as Markdown, with its link, to paste into a review.
import type { Request } from "@rooftile/wasm";
import type { VNode } from "preact";
import { copyText } from "../components/Copy.tsx";
import { Icon } from "../components/Icon.tsx";
import { Note } from "../components/Note.tsx";
import { useOutOfDate } from "../components/useOutOfDate.ts";
import type { Lane } from "../engine/lane.ts";
import { fullLink } from "../state/address.ts";
import { type State, viewIn } from "../state/state.ts";
import { LinkContents, shareable } from "./LinkContents.tsx";
import { usePopover } from "./usePopover.ts";
import { viewOf } from "./views.ts";

type ReviewCommand = "review" | "moe_review" | "workload_review";

interface Props {
  state: State;
  lane: Lane;
  request: Request<ReviewCommand>;
  files?: readonly File[];
}

type Outcome = { fault: string } | { of: State; noLink: string | null };

function Told({ outcome }: { outcome: Outcome }): VNode {
  if ("fault" in outcome) return <Note tone="bad">{outcome.fault}</Note>;
  return (
    <>
      <strong>Markdown copied{!outcome.noLink && ", with a link"}</strong>
      {outcome.noLink ? <Note tone="warn">{outcome.noLink}</Note> : <LinkContents state={outcome.of} />}
    </>
  );
}

export function CopyReview({ state, lane, request, files }: Props): VNode {
  const { content, show, box } = usePopover<Outcome>();
  const outOfDate = useOutOfDate(box);

  async function copy(): Promise<void> {
    const of = shareable(state);
    // Where the page's own link would lack something, the core makes one or says why it cannot.
    const link = viewOf(viewIn(of)).linkWarning?.(of)
      ? { site: location.origin + location.pathname }
      : { link: fullLink(of) };
    const answer = await lane.ask({ ...request, ...link }, undefined, files && { files });
    if (!answer) return;
    if ("error" in answer) show({ fault: answer.error.message });
    else if (await copyText(answer.report.markdown)) show({ of, noLink: answer.report.reason });
    else show({ fault: "The browser blocked copying. Try again." });
  }

  return (
    <div ref={box}>
      <button type="button" class="button" disabled={outOfDate} onClick={copy}>
        <Icon name="copy" />
        Copy as Markdown
      </button>
      <div role="status" aria-label="Copying Markdown">
        {content && (
          <div class="popover share stack">
            <Told outcome={content} />
          </div>
        )}
      </div>
    </div>
  );
}
