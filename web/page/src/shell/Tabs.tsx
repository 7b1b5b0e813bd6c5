// The links to the views: the four that most visits are for, and a menu of the others.
import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { Icon } from "../components/Icon.tsx";
import { addressOf } from "../state/address.ts";
import { type State, VIEW_IDS, type ViewId } from "../state/state.ts";
import { update } from "../state/store.ts";
import { usePopover } from "./usePopover.ts";
import { viewOf } from "./views.ts";

const LEADING = ["rank", "workload", "diagnose", "devices"] as const;

const PURPOSES: Record<Exclude<ViewId, (typeof LEADING)[number]>, string> = {
  bridge: "Check your shapes against CK-Tile",
  bands: "Split convolutions among CPU threads",
  accuracy: "See how far to trust the model",
};

const IN_MENU = Object.keys(PURPOSES) as (keyof typeof PURPOSES)[];

const SETTLE_MS = 200;

// Compressing a profile once for each view is too much work for every keystroke.
function useAddresses(state: State): Map<ViewId, string> {
  const [settled, setSettled] = useState(state);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(state), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [state]);
  return useMemo(() => new Map(VIEW_IDS.map((view) => [view, addressOf({ ...settled, view })])), [settled]);
}

interface Props {
  current: string;
  addresses: Map<ViewId, string>;
}

function ViewLink({
  view,
  current,
  addresses,
  onFollow,
}: Props & { view: ViewId; onFollow?(): void }): VNode {
  return (
    <a
      href={addresses.get(view)}
      aria-current={view === current ? "page" : undefined}
      onClick={(event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        update({ view });
        onFollow?.();
      }}
    >
      {viewOf(view).title}
    </a>
  );
}

// A button that discloses links, so Tab moves through them. It takes the name of the open view if it holds that.
function Menu(props: Props): VNode {
  const { content: isOpen, show, box } = usePopover<boolean>();
  const opener = useRef<HTMLButtonElement>(null);
  const held = IN_MENU.find((view) => view === props.current);
  const title = held && viewOf(held).title;

  function close(): void {
    opener.current?.focus();
    show(false);
  }

  return (
    <div class="more-views" ref={box}>
      <button
        type="button"
        class="plain"
        ref={opener}
        aria-label={title ? `More views: ${title}` : "More views"}
        aria-current={held ? "true" : undefined}
        aria-expanded={!!isOpen}
        onClick={() => show(!isOpen)}
      >
        {title ?? "More"}
        <Icon name="chevron" />
      </button>
      <ul class="popover" hidden={!isOpen}>
        {IN_MENU.map((view) => (
          <li key={view}>
            <ViewLink {...props} view={view} onFollow={close} />
            <p class="small">{PURPOSES[view]}</p>
          </li>
        ))}
      </ul>
    </div>
  );
}

export function Tabs({ state }: { state: State }): VNode {
  const links = { current: state.view, addresses: useAddresses(state) };
  return (
    <nav class="tabs" aria-label="Views">
      {LEADING.map((view) => (
        <ViewLink key={view} {...links} view={view} />
      ))}
      <Menu {...links} />
    </nav>
  );
}
