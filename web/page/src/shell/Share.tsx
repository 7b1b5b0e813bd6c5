import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { copyText } from "../components/Copy.tsx";
import { count } from "../components/format.ts";
import { Icon } from "../components/Icon.tsx";
import { fullLink, shortLink } from "../state/address.ts";
import { COMMON_KEYS } from "../state/keys.ts";
import { BLANK, EXAMPLE, keysShown, type State, viewIn } from "../state/state.ts";
import { rewriteAddress } from "../state/store.ts";
import { ShortLink } from "./ShortLink.tsx";
import { viewOf } from "./views.ts";

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

// Some chats and mail programs cut a message at about this length.
const LONG_LINK_CHARS = 2000;

interface Shared {
  link: string;
  short: boolean;
  copied: boolean;
}

// What other views hold stays behind. The example's shape stands in for the user's, so that Rank has one.
function shareable(state: State): State {
  const keys = [...COMMON_KEYS, ...keysShown(state)];
  const { m, n, k } = EXAMPLE;
  return { ...BLANK, m, n, k, ...Object.fromEntries(keys.map((key) => [key, state[key]])) };
}

function Readers({ state, shared }: { state: State; shared: Shared }): VNode {
  const contents = new Intl.ListFormat("en").format([
    ...viewOf(viewIn(state)).reveals(state),
    state.profile ? "your whole device profile" : "which GPU you chose",
  ]);
  return (
    <>
      <p>Anyone who has the link can read {contents}.</p>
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
  const [shared, setShared] = useState<Shared & { of: State }>();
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
    const short = preferShort ? shortLink(of) : undefined;
    const link = short ?? fullLink(of);
    setShared({ of, link, short: !!short, copied: await copyText(link) });
  }

  function onStored(): void {
    rewriteAddress();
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
            <Readers state={shared.of} shared={shared} />
            {shortLink(shared.of) ? (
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
