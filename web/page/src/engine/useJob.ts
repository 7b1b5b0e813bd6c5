// Long work: a request over files, with progress, that the user can cancel.
import type { Command, Request } from "@rooftile/wasm";
import { useLayoutEffect, useState } from "preact/hooks";
import { CRASHED, type Lane } from "./lane.ts";
import { useRetries } from "./retry.ts";
import { type Asked, useSteady } from "./useAnswer.ts";

export interface Job<C extends Command = Command> extends Asked<C> {
  progress: number | undefined; // The share of the files that is read. Absent before and after the reading.
  cancelled: boolean;
  cancel(): void;
  restart(): void;
}

interface Run<C extends Command> extends Omit<Asked<C>, "busy"> {
  request?: Request<C>; // The last that ended.
  files?: readonly File[];
  cancelled?: boolean;
}

// As useAnswer, except that an answer about other files is never kept. `files` is compared by identity.
export function useJob<C extends Command>(
  lane: Lane,
  latest: Request<C> | undefined,
  files?: readonly File[],
): Job<C> {
  const request = useSteady(latest);
  const [last, setLast] = useState<Run<C>>({});
  const [progress, setProgress] = useState<number>();
  const current = last.files === files && request ? last : {};
  const ended = current.request === request;
  const cancelled = ended && !!current.cancelled;
  const retries = useRetries(ended && current.error?.code === CRASHED, () =>
    setLast((old) => ({ files: old.files, good: old.good })),
  );

  useLayoutEffect(() => {
    if (!request || cancelled) return;
    const controller = new AbortController();
    const { signal } = controller;
    const onProgress = (fraction: number): void => {
      if (!signal.aborted) setProgress(fraction < 1 ? fraction : undefined);
    };
    setProgress(undefined);
    lane.ask(request, signal, files && { files, onProgress }).then((answer) => {
      if (!answer) return;
      if ("report" in answer) setLast({ request, files, good: { request, report: answer.report } });
      else
        setLast((old) => ({ request, files, good: old.files === files ? old.good : undefined, ...answer }));
    });
    return () => controller.abort();
  }, [lane, request, files, cancelled, retries]);

  return {
    good: current.good,
    error: current.error,
    busy: !ended,
    progress,
    cancelled,
    cancel: () => setLast({ request, files, cancelled: true }),
    restart: () => setLast({}),
  };
}
