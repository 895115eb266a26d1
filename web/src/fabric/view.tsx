import type { Source } from "../source";

export function FabricView({ source }: { source: Source }) {
  return <div data-revision={source.revision.value} />;
}
