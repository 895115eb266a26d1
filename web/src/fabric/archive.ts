// Offline, the sections, devices and pieces of paths come from one deflated part.
import type { Query, Source } from "../source";
import { joinTrace } from "./join-trace";

/** Undefined where the report does not hold it. */
export type Archive = <T>(...key: string[]) => T | undefined;

async function inflate(base64: string): Promise<string> {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
  return new Response(stream).text();
}

async function openArchive(source: Source): Promise<Archive> {
  const packed = await source.part<string>("fabric_archive");
  const lines = new Map<string, string>();
  for (const line of packed ? (await inflate(packed)).split("\n") : []) {
    const tab = line.indexOf("\t");
    lines.set(line.slice(0, tab), line.slice(tab + 1));
  }
  const parsed = new Map<string, unknown>();
  return <T>(...key: string[]) => {
    const name = JSON.stringify(key);
    const line = lines.get(name);
    if (line !== undefined && !parsed.has(name)) parsed.set(name, JSON.parse(line));
    return parsed.get(name) as T | undefined;
  };
}

/** A source that also gives "section", "device" and "trace" where there is no server. */
export function withArchive(source: Source): Source {
  if (source.live) return source;
  const opened = openArchive(source);
  return {
    revision: source.revision,
    async part<T>(name: string, query: Query = {}) {
      if (name === "trace") return (await joinTrace(source, await opened, query)) as T | undefined;
      if (name !== "section" && name !== "device") return source.part<T>(name, query);
      return (await opened)<T>(name, ...Object.values(query));
    },
  };
}
