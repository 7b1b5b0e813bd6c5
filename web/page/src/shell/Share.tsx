import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { copyText } from "../components/Copy.tsx";
import { count } from "../components/format.ts";
import { Icon } from "../components/Icon.tsx";
import { Note } from "../components/Note.tsx";
import { fullLink, shortLink } from "../state/address.ts";
import { COMMON_KEYS } from "../state/keys.ts";
import { BLANK, EXAMPLE, keysShown, type State, viewIn } from "../state/state.ts";
import { rewriteAddress } from "../state/store.ts";
import { ShortLink } from "./ShortLink.tsx";
import { viewOf } from "./views.ts";

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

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

// What other views hold stays behind. The example's shape stands in for the user's, so that Rank has one.
function shareable(state: State): State {
  const keys = [...COMMON_KEYS, ...keysShown(state)];
  const { m, n, k } = EXAMPLE;
  return { ...BLANK, m, n, k, ...Object.fromEntries(keys.map((key) => [key, state[key]])) };
}

function Readers({ shared }: { shared: Shared }): VNode {
  const state = shared.of;
  const view = viewOf(viewIn(state));
  const contents = [
    state.profile ? "your whole device profile" : "which GPU you chose",
    ...view.reveals(state),
  ];
  const omissions = [...(view.withholds?.(state) ?? []), "anything from the other views"];
  return (
    <>
      <p>Anyone who has the link can read {new Intl.ListFormat("en").format(contents)}.</p>
      <p>It does not hold {new Intl.ListFormat("en", { type: "disjunction" }).format(omissions)}.</p>
      <p class="muted">
        {shared.short
          ? `The profile is stored on ${location.host}, whose operator can read it too. The rest is in`
          : "Nothing is uploaded: it is all in"}{" "}
        the part after the #, which browsers do not send to the server.
        {shared.link.length > LONG_LINK_CHARS &&
          ` It has ${count(shared.link.length)} characters, which some chats cut.`}
        {LOOPBACK.test(location.hostname) &&
          (shared.short
            ? " This address is your own machine's, so the link opens only here."
            : " This address is your own machine's, so others need Rooftile running on theirs.")}
      </p>
    </>
  );
}

export function Share({ state }: { state: State }): VNode {
  const [shared, setShared] = useState<Shared>();
  const box = useRef<HTMLDivElement>(null);
  const opener = useRef<HTMLButtonElement>(null);

  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    const leave = ({ target }: Event): void => {
      if (!box.current?.contains(target as Node)) setShared(undefined);
    };
    const dismiss = ({ key }: KeyboardEvent): void => {
      if (key !== "Escape") return;
      if (box.current?.contains(document.activeElement)) opener.current?.focus();
      setShared(undefined);
    };
    for (const type of ["pointerdown", "focusin"]) addEventListener(type, leave, { signal });
    addEventListener("keydown", dismiss, { signal });
    addEventListener("popstate", () => setShared(undefined), { signal });
    return () => listening.abort();
  }, []);

  async function share(preferShort: boolean): Promise<void> {
    const of = shareable(state);
    const found = await shortLink(of);
    if (found) rewriteAddress();
    const stored = !!found && !found.fault;
    const short = stored && preferShort;
    const link = short ? found.link : fullLink(of);
    const doubt = found?.fault && (found.fault === "unknown" ? "removed" : "unconfirmed");
    setShared({ of, link, short, stored, doubt, copied: await copyText(link) });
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
          <div class="share stack">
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
