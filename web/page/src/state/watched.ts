// A value that lives outside the components, and draws again those that use it.
import { useLayoutEffect, useState } from "preact/hooks";

export class Watched<T> {
  #value: T;
  readonly #listeners = new Set<(value: T) => void>();

  constructor(value: T) {
    this.#value = value;
  }

  get value(): T {
    return this.#value;
  }

  set value(next: T) {
    this.#value = next;
    for (const listener of this.#listeners) listener(next);
  }

  watch(listener: (value: T) => void): () => void {
    listener(this.#value);
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}

export function useWatched<T>(watched: Watched<T>): T {
  const [current, setCurrent] = useState(watched.value);
  useLayoutEffect(() => watched.watch(setCurrent), [watched]);
  return current;
}
