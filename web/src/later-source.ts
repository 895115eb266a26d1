import { effect, signal } from "@preact/signals";
import type { Query, Source } from "./source";

/** Long enough for the first screen's parts to have the server to themselves. */
const HEAD_START_MS = 300;

/**
 * The same source for slow parts. It follows an edit only once no other has come for a moment, and
 * views that want the same part share one request, which the next edit cancels.
 */
export function laterSource(source: Source): Source {
  if (!source.live) return source;
  const revision = signal(source.revision.peek());
  const answers = new Map<string, Promise<unknown>>();
  let requests = new AbortController();
  effect(() => {
    const next = source.revision.value;
    if (next === revision.peek()) return;
    requests.abort();
    const timer = setTimeout(() => {
      requests = new AbortController();
      answers.clear();
      revision.value = next;
    }, HEAD_START_MS);
    return () => clearTimeout(timer);
  });

  function part<T>(name: string, query: Query = {}): Promise<T | undefined> {
    const key = JSON.stringify([name, query]);
    const cancelled = requests.signal;
    // A request that an edit cancelled has not failed, so its views keep waiting.
    const answer =
      answers.get(key) ??
      source.part(name, query, cancelled).catch((cause: unknown) => {
        if (cancelled.aborted) return new Promise(() => {});
        throw cause;
      });
    answers.set(key, answer);
    return answer as Promise<T | undefined>;
  }
  return { revision, live: source.live, part };
}
