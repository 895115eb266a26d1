import type { Drawing } from "../data";
import { html } from "../dom";
import { fabricDiagram } from "../fabric/diagram";
import { railLegend } from "../fabric/rails";
import { section } from "../widgets";

export function fabricSection(drawing: Drawing): HTMLElement {
  const boxes = drawing.nodes.some((node) => node.count > 1)
    ? "A stacked box stands for a group of devices, and a line for all the links between two boxes."
    : "Each box is one device, and a line stands for all the links between two boxes.";
  return section(
    "fabric",
    "Backend fabric",
    boxes,
    html(
      "figure",
      { class: "card" },
      html("div", { class: "scroll" }, fabricDiagram(drawing)),
      railLegend(drawing),
    ),
  );
}
