// A request that crashed its worker twice is not asked again by itself, which could go on for ever. The user
// asks, and a reload would lose their files.
import { useLayoutEffect, useState } from "preact/hooks";
import { useWatched, Watched } from "../state/watched.ts";

const waiting = new Set<() => void>();
const anyWaiting = new Watched(false);

function announce(): void {
  anyWaiting.value = waiting.size > 0;
}

// A count that rises when the user wants another try, just after `forget` is called.
export function useRetries(crashed: boolean, forget: () => void): number {
  const [retries, setRetries] = useState(0);
  useLayoutEffect(() => {
    if (!crashed) return;
    const retry = (): void => {
      forget();
      setRetries((count) => count + 1);
    };
    waiting.add(retry);
    announce();
    return () => {
      waiting.delete(retry);
      announce();
    };
  }, [crashed]);
  return retries;
}

// What tries them all again, while there are any.
export function useRetryAll(): (() => void) | undefined {
  if (!useWatched(anyWaiting)) return undefined;
  return () => {
    for (const retry of [...waiting]) retry();
  };
}
