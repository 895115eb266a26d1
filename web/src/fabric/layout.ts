// Places the drawing's nodes in rows, servers at the bottom. Labels sit inside their boxes, so
// that neither a link nor another label can cross them.
import type { Drawing, DrawingNode } from "../data";

export const WIDTH = 1080;
export const FONT_SIZE = 10;
export const LINE_HEIGHT = 10.5;
export const ARC_ROOM = 90;
/** Labels are monospaced, so their size is known without measuring. */
const CHARACTER_WIDTH = 0.61 * FONT_SIZE;
const CAPTION_WIDTH = 88;
const MARGIN = 8;
const PADDING = 7;
const BOX_GAP = 5;
const ROW_GAP = 120;
const WIDEST_SLOT = 240;

export interface Box {
  node: DrawingNode;
  lines: string[];
  /** Whether the label reads bottom to top, because its row is crowded. */
  upright: boolean;
  centre: number;
  top: number;
  width: number;
  height: number;
}

export interface Layout {
  /** Top tier first. */
  rows: Box[][];
  height: number;
}

/** Breaks a range such as "leaf001-leaf008" after the hyphen between its two names. */
function labelLines({ label, count }: DrawingNode): string[] {
  const parts = label.split("-");
  if (count === 1 || parts.length % 2 === 1) return [label];
  const half = parts.length / 2;
  return [`${parts.slice(0, half).join("-")}-`, parts.slice(half).join("-")];
}

function placeRow(nodes: DrawingNode[], top: number): Box[] {
  const room = WIDTH - CAPTION_WIDTH - MARGIN;
  const slot = Math.min(room / nodes.length, WIDEST_SLOT);
  const left = CAPTION_WIDTH + (room - slot * nodes.length) / 2;
  const labels = nodes.map(labelLines);
  const along =
    Math.max(...labels.flat().map((line) => line.length)) * CHARACTER_WIDTH + 2 * PADDING;
  const across = Math.max(...labels.map((lines) => lines.length)) * LINE_HEIGHT + 2 * PADDING;
  const upright = along > slot - BOX_GAP;
  const width = Math.min(upright ? across : along + 2 * PADDING, slot - BOX_GAP);
  const height = upright ? along : across;
  return nodes.map((node, index) => ({
    node,
    lines: labelLines(node),
    upright,
    centre: left + slot * (index + 0.5),
    top,
    width,
    height,
  }));
}

export function layOut({ nodes, edges }: Drawing): Layout {
  const tiers = [...new Set(nodes.map((node) => node.tier))].sort((a, b) => b - a);
  const topHasArcs = edges.some(
    ({ a, b }) => a !== b && nodes[a]?.tier === tiers[0] && nodes[b]?.tier === tiers[0],
  );
  const rows: Box[][] = [];
  let bottom = 0;
  for (const tier of tiers) {
    const gap = rows.length > 0 ? ROW_GAP : MARGIN + (topHasArcs ? ARC_ROOM : 0);
    const row = placeRow(
      nodes.filter((node) => node.tier === tier),
      bottom + gap,
    );
    rows.push(row);
    bottom = Math.max(...row.map((box) => box.top + box.height));
  }
  return { rows, height: bottom + MARGIN };
}
