import type { Source } from "../source";

export function ServerView({ source }: { source: Source }) {
  return <div data-revision={source.revision.value} />;
}
