import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { copyText } from "../components/Copy.tsx";
import { count } from "../components/format.ts";
import { Icon } from "../components/Icon.tsx";
import { Note } from "../components/Note.tsx";
import { fullLink, shortLink } from "../state/address.ts";
import type { State } from "../state/state.ts";
import { rewriteAddress } from "../state/store.ts";
import { LinkContents, shareable } from "./LinkContents.tsx";
import { ShortLink } from "./ShortLink.tsx";
import { usePopover } from "./usePopover.ts";

const LOOPBACK = /^((.+\.)?localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])$/;

// Some chats and mail programs cut a message at about this length.
const LONG_LINK_CHARS = 2000;

const NO_SHORT_LINK = {
  removed: "This site has removed the profile, so its short link is dead. The link above needs no server.",
  unconfirmed: "This site did not confirm that it still has the profile, so the link above needs no server.",
};

interface Shared {
  of: State;
  link: string;
  short: boolean;
  stored: boolean; // The site has the profile.
  doubt?: keyof typeof NO_SHORT_LINK;
  copied: boolean;
}

function Readers({ shared }: { shared: Shared }): VNode {
  return (
    <>
      <LinkContents state={shared.of} />
      <p class="muted">
        {shared.short
          ? `The profile is stored on ${location.host}, whose operator can read it too. The rest is in`
          : "Nothing is uploaded: it is all in"}{" "}
        the part after the #, which browsers do not send to the server.
        {shared.link.length > LONG_LINK_CHARS &&
          ` It has ${count(shared.link.length)} characters, which some chats cut.`}
        {LOOPBACK.test(location.hostname) &&
          (shared.short
            ? " This address is your own machine's, so the link opens only here. Send the link that needs no server, or use a server started with --host 0.0.0.0."
            : " This address is your own machine's, so a colleague must paste the link on a Rooftile page of theirs, such as that of rooftile serve.")}
      </p>
    </>
  );
}

export function Share({ state }: { state: State }): VNode {
  const { content: shared, show, box } = usePopover<Shared>();
  const opener = useRef<HTMLButtonElement>(null);

  async function share(preferShort: boolean): Promise<void> {
    const of = shareable(state);
    const found = await shortLink(of);
    if (found) rewriteAddress();
    const stored = !!found && !found.fault;
    const short = stored && preferShort;
    const link = short ? found.link : fullLink(of);
    const doubt = found?.fault && (found.fault === "unknown" ? "removed" : "unconfirmed");
    show({ of, link, short, stored, doubt, copied: await copyText(link) });
  }

  function onStored(): void {
    opener.current?.focus();
    share(true);
  }

  return (
    <div ref={box}>
      <button type="button" class="button primary" ref={opener} onClick={() => share(true)}>
        <Icon name="link" />
        Share
      </button>
      <div role="status" aria-label="Sharing">
        {shared && (
          <div class="popover share stack">
            <strong>
              {shared.copied ? "Link copied" : "The browser blocked copying. Copy the link from here."}
            </strong>
            <input
              class="control"
              aria-label="Link"
              readOnly
              value={shared.link}
              onFocus={({ currentTarget }) => currentTarget.select()}
            />
            {shared.doubt && <Note tone="warn">{NO_SHORT_LINK[shared.doubt]}</Note>}
            <Readers shared={shared} />
            {shared.stored ? (
              <div class="stack other-link">
                <button type="button" class="button" onClick={() => share(!shared.short)}>
                  {shared.short ? "Copy a link that needs no server" : "Copy the short link"}
                </button>
              </div>
            ) : (
              shared.of.profile && <ShortLink profile={shared.of.profile} onStored={onStored} />
            )}
          </div>
        )}
      </div>
    </div>
  );
}
