import type { Drawing } from "../data";
import { legend, type LegendEntry } from "../widgets";

// More hues than this cannot be told apart by colour-blind readers, so further rails reuse them.
const RAIL_COLOURS = 8;

export function railClass(rail: number | null): string {
  return rail === null ? "rail-none" : `rail-${rail % RAIL_COLOURS}`;
}

export function railLegend({ nodes, edges }: Drawing): HTMLElement | null {
  const rails = [...new Set([...nodes, ...edges].map((item) => item.rail))]
    .filter((rail) => rail !== null)
    .sort((a, b) => a - b);
  if (rails.length === 0) return null;
  const entries = [...new Set(rails.map(railClass))].map((colour): LegendEntry => {
    const sharing = rails.filter((rail) => railClass(rail) === colour);
    return {
      swatch: `swatch-rail ${colour}`,
      label: `${sharing.length > 1 ? "Rails" : "Rail"} ${sharing.join(", ")}`,
    };
  });
  return legend([
    ...entries,
    { swatch: `swatch-rail ${railClass(null)}`, label: "No single rail" },
  ]);
}
