import { useEffect, useState } from "preact/hooks";
import type { Query, Source } from "./source";

export interface PartState<T> {
  /** The last answer, which stays while the next is on its way. */
  readonly data?: T;
  readonly error?: string;
  readonly isLoading: boolean;
}

/** Asks for a part, and again whenever the query or the design changes. */
export function usePart<T>(source: Source, name: string, query: Query = {}): PartState<T> {
  const [state, setState] = useState<PartState<T>>({ isLoading: true });
  const revision = source.revision.value;
  useEffect(() => {
    const request = new AbortController();
    const settle = (next: PartState<T>): void => {
      if (!request.signal.aborted) setState(next);
    };
    setState((last) => ({ ...last, isLoading: true }));
    source.part<T>(name, query, request.signal).then(
      (data) => settle({ data, isLoading: false }),
      (cause: Error) => settle({ error: cause.message, isLoading: false }),
    );
    return () => request.abort();
  }, [source, name, JSON.stringify(query), revision]);
  return state;
}
