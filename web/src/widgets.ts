import { type Child, html } from "./dom";

/** What sort of claim a figure makes. "design" marks counts that follow from the spec. */
export type Kind = "design" | "capacity bound" | "prediction";

export function kindTag(kind: Kind): HTMLElement {
  return html("span", { class: `kind kind-${kind.replace(" ", "-")}` }, kind);
}

export function section(
  id: string,
  heading: string,
  lead: string | null,
  ...content: Child[]
): HTMLElement {
  return html(
    "section",
    { id },
    html("h2", {}, heading),
    lead === null ? null : html("p", { class: "lead" }, lead),
    ...content,
  );
}

export interface LegendEntry {
  /** CSS classes that style the swatch. */
  swatch: string;
  label: string;
}

export function legend(entries: LegendEntry[]): HTMLElement {
  const items = entries.map(({ swatch, label }) =>
    html("li", {}, html("span", { class: `swatch ${swatch}` }), label),
  );
  return html("ul", { class: "legend" }, ...items);
}

export interface Column<Row> {
  heading: string;
  kind?: Kind;
  /** Cells are right-aligned figures unless this says otherwise. */
  content?: "text" | "chart";
  cell: (row: Row) => Child;
}

export function table<Row>(columns: Column<Row>[], rows: Row[]): HTMLElement {
  const style = (column: Column<Row>): { class: string } => ({
    class: `cell-${column.content ?? "figure"}`,
  });
  const headings = columns.map((column) =>
    html(
      "th",
      { scope: "col", ...style(column) },
      html("div", {}, column.heading),
      column.kind ? kindTag(column.kind) : null,
    ),
  );
  const body = rows.map((row) =>
    html("tr", {}, ...columns.map((column) => html("td", style(column), column.cell(row)))),
  );
  return html(
    "div",
    { class: "scroll" },
    html("table", {}, html("thead", {}, html("tr", {}, ...headings)), html("tbody", {}, ...body)),
  );
}
