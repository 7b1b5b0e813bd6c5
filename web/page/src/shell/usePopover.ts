import type { RefObject } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

interface Popover<Content> {
  content: Content | undefined;
  show(content: Content): void;
  box: RefObject<HTMLDivElement | null>; // Holds both the popover and the button that opens it.
}

// It closes on Escape, on Back, and when the pointer or the focus goes elsewhere.
export function usePopover<Content>(): Popover<Content> {
  const [content, setContent] = useState<Content>();
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    const leave = ({ target }: Event): void => {
      if (!box.current?.contains(target as Node)) setContent(undefined);
    };
    const dismiss = ({ key }: KeyboardEvent): void => {
      if (key !== "Escape") return;
      if (box.current?.contains(document.activeElement)) box.current.querySelector("button")?.focus();
      setContent(undefined);
    };
    for (const type of ["pointerdown", "focusin"]) addEventListener(type, leave, { signal });
    addEventListener("keydown", dismiss, { signal });
    addEventListener("popstate", () => setContent(undefined), { signal });
    return () => listening.abort();
  }, []);
  return { content, show: setContent, box };
}
