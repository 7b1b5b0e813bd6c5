import type { Command, CoreError, Report, Request } from "@rooftile/wasm";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { CRASHED, type Lane } from "./lane.ts";
import { useRetries } from "./retry.ts";
import { same } from "./same.ts";

export interface Asked<C extends Command> {
  // The last good answer, and what it answers. It stays while a later request is at work or has failed.
  good?: { request: Request<C>; report: Report<C> };
  error?: CoreError;
  busy: boolean;
}

// The same object for as long as its content is the same.
export function useSteady<T>(latest: T): T {
  const held = useRef(latest);
  if (!same(held.current, latest)) held.current = latest;
  return held.current;
}

// Asks the core whenever the request's content changes. Without a request there is no answer.
// If the core could not run at all, a change of `retryOn` asks the same again.
export function useAnswer<C extends Command>(
  lane: Lane,
  latest: Request<C> | undefined,
  retryOn?: unknown,
): Asked<C> {
  const request = useSteady(latest);

  const [last, setLast] = useState<Omit<Asked<C>, "busy"> & { request?: Request<C> }>({});
  const attempt = useRef(retryOn);
  const crashed = last.error?.code === CRASHED;
  if (crashed) attempt.current = retryOn;
  const retries = useRetries(crashed, () => setLast(({ good }) => ({ good })));
  useLayoutEffect(() => {
    if (!request) return setLast({});
    const controller = new AbortController();
    lane.ask(request, controller.signal).then((answer) => {
      if (!answer) return;
      if ("error" in answer) setLast(({ good }) => ({ request, good, error: answer.error }));
      else setLast({ request, good: { request, report: answer.report } });
    });
    return () => controller.abort();
  }, [lane, request, attempt.current, retries]);

  return request ? { good: last.good, error: last.error, busy: last.request !== request } : { busy: false };
}
