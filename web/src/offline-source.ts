import { signal } from "@preact/signals";
import type { Query, Source } from "./source";

/** A part as the report holds it: its value, or why it has none. */
export interface HeldPart {
  name: string;
  query: Query;
  value?: unknown;
  error?: string;
}

function keyOf(name: string, query: Query): string {
  return JSON.stringify([name, Object.entries(query).sort()]);
}

export function offlineSource(parts: HeldPart[]): Source {
  const held = new Map(parts.map((part) => [keyOf(part.name, part.query), part]));
  return {
    revision: signal(0),
    async part<T>(name: string, query: Query = {}) {
      const part = held.get(keyOf(name, query));
      if (part?.error !== undefined) throw new Error(part.error);
      return part?.value as T | undefined;
    },
  };
}
