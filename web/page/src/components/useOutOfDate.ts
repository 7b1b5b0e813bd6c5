import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

// Whether the element lies in a part of the page that is greyed as stale, or that waits for a newer answer.
// The marks that tell the reader so also stop every button that would copy or save from there.
export function useOutOfDate(element: RefObject<HTMLElement | null>): boolean {
  const [outOfDate, setOutOfDate] = useState(false);
  useLayoutEffect(() => {
    setOutOfDate(!!element.current?.parentElement?.closest('.stale, [aria-busy="true"]'));
  });
  return outOfDate;
}
