import type { Drawing, DrawingEdge } from "../data";
import { svg } from "../dom";
import * as format from "../format";
import { ARC_ROOM, type Box, WIDTH } from "./layout";
import { railClass } from "./rails";

interface Link {
  edge: DrawingEdge;
  upper: Box;
  lower: Box;
}

/** Where a link leaves a box: towards its far end, so that links fan out in order. */
function anchor(box: Box, towards: Box): number {
  return box.centre + ((towards.centre - box.centre) / WIDTH) * box.width * 0.9;
}

function route({ upper, lower }: Link): string {
  const from = anchor(upper, lower);
  const to = anchor(lower, upper);
  if (upper.top !== lower.top) return `M${from},${upper.top + upper.height}L${to},${lower.top}`;
  const span = Math.abs(to - from);
  const rise = ARC_ROOM * (span / WIDTH) ** 0.7;
  return `M${from},${upper.top}A${span / 2},${rise} 0 0 ${from < to ? 1 : 0} ${to},${lower.top}`;
}

/** The links between two rows. The more there are, the lighter each is, so a mesh stays a weave. */
function band(links: Link[]): SVGElement {
  const weight = Math.min(1, 7 / Math.sqrt(links.length));
  const mostLinks = Math.max(...links.map(({ edge }) => edge.links));
  const paths = links.map((link) => {
    const { edge, upper, lower } = link;
    const width = (0.4 + 1.1 * weight) * (0.5 + (0.5 * edge.links) / mostLinks);
    return svg(
      "path",
      { class: railClass(edge.rail), d: route(link), "stroke-width": width.toFixed(2) },
      svg(
        "title",
        {},
        `${lower.node.label} to ${upper.node.label}: ${format.counted(edge.links, "link")}`,
      ),
    );
  });
  return svg(
    "g",
    { class: "links", "stroke-opacity": (0.15 + 0.75 * weight).toFixed(2) },
    ...paths,
  );
}

export function linkBands({ nodes, edges }: Drawing, boxes: Box[]): SVGElement[] {
  const boxOfNode = nodes.map((node) => boxes.find((box) => box.node === node));
  const bands = new Map<string, Link[]>();
  for (const edge of edges) {
    const a = boxOfNode[edge.a];
    const b = boxOfNode[edge.b];
    // Links inside a group are hidden by its box.
    if (!a || !b || a === b) continue;
    const [upper, lower] = a.top <= b.top ? [a, b] : [b, a];
    const key = `${upper.node.tier}-${lower.node.tier}`;
    const links = bands.get(key) ?? [];
    links.push({ edge, upper, lower });
    bands.set(key, links);
  }
  return [...bands.values()].map(band);
}
