import type { Drawing } from "../data";
import { svg } from "../dom";
import * as format from "../format";
import { type Box, FONT_SIZE, layOut, LINE_HEIGHT, WIDTH } from "./layout";
import { linkBands } from "./links";
import { railClass } from "./rails";

const STACK_OFFSET = 2.5;

function device({ node, lines, upright, centre, top, width, height }: Box): SVGElement {
  const outline = (offset: number): SVGElement =>
    svg("rect", { x: offset - width / 2, y: -offset - height / 2, width, height, rx: 4 });
  const label = lines.map((line, index) =>
    svg("tspan", { x: 0, y: (index - (lines.length - 1) / 2) * LINE_HEIGHT }, line),
  );
  const rail = node.rail === null ? "" : `, rail ${node.rail}`;
  return svg(
    "g",
    {
      class: `device ${railClass(node.rail)}`,
      transform: `translate(${centre},${top + height / 2})`,
    },
    svg("title", {}, `${node.label}: ${format.counted(node.count, "device")}${rail}`),
    node.count > 1 ? outline(STACK_OFFSET) : null,
    outline(0),
    svg("text", { "font-size": FONT_SIZE, transform: `rotate(${upright ? -90 : 0})` }, ...label),
  );
}

function rowCaption(row: Box[]): SVGElement | null {
  const [first] = row;
  if (!first) return null;
  const counts = row.map((box) => box.node.count);
  const most = Math.max(...counts);
  const perBox = `${counts.every((count) => count === most) ? "" : "≤"}${format.number(most)} per box`;
  const y = first.top + first.height / 2;
  return svg(
    "text",
    { class: "row-caption", y: most > 1 ? y - 3 : y + 4 },
    format.title(first.node.role),
    most > 1 ? svg("tspan", { x: 0, dy: 15 }, perBox) : null,
  );
}

export function fabricDiagram(drawing: Drawing): SVGElement {
  const { rows, height } = layOut(drawing);
  const boxes = rows.flat();
  return svg(
    "svg",
    {
      class: "diagram",
      viewBox: `0 0 ${WIDTH} ${height}`,
      role: "img",
      "aria-label": "The backend fabric: one row for each tier, with servers at the bottom",
    },
    ...linkBands(drawing, boxes),
    ...boxes.map(device),
    ...rows.map(rowCaption),
  );
}
