import type { ComponentChildren, JSX } from "preact";
import * as format from "./format";
import type { Source } from "./source";
import type { PartState } from "./use-part";

export interface ViewProps {
  source: Source;
}

/** What sort of claim a figure makes. "design" marks counts that follow from the spec. */
export type Kind = "design" | "estimate" | "capacity bound" | "prediction" | "measurement";

export function KindTag({ kind }: { kind: Kind }): JSX.Element {
  return <span class={`kind kind-${kind.replace(" ", "-")}`}>{kind}</span>;
}

interface LoadedProps<T> {
  part: PartState<T>;
  /** Begins the line that gives the reason for a missing part. */
  missing: string;
  children: (data: T) => ComponentChildren;
}

/** Shows a part, dimmed while a newer one is on its way, or else why it is missing. */
export function Loaded<T>({ part, missing, children }: LoadedProps<T>): JSX.Element {
  const reason = part.error ?? "this report does not hold it, but 'railfab serve' does";
  return (
    <div class="part" aria-busy={part.isLoading}>
      {part.data === undefined ? (
        <p class="absent">
          {part.isLoading ? "Working…" : format.sentence(`${missing}: ${reason}`)}
        </p>
      ) : (
        children(part.data)
      )}
    </div>
  );
}

interface HowToAttachProps extends ViewProps {
  what: string;
  command: string;
  file: string;
}

export function HowToAttach({ source, what, command, file }: HowToAttachProps): JSX.Element {
  return (
    <p class="absent how-to-attach">
      For {what}, run <code>{command}</code> and {source.live ? "drop " : "build with "}
      <code>{source.live ? file : `--attach ${file}`}</code>
      {source.live ? " on this page." : "."}
    </p>
  );
}

/** Each entry is the CSS class of a swatch, and its label. */
export function Legend({ entries }: { entries: [string, string][] }): JSX.Element {
  return (
    <ul class="legend">
      {entries.map(([swatch, label]) => (
        <li key={label}>
          <span class={`swatch ${swatch}`} />
          {label}
        </li>
      ))}
    </ul>
  );
}

export interface Column<Row> {
  heading: string;
  kind?: Kind;
  /** Cells are right-aligned figures unless this says otherwise. */
  content?: "text" | "chart";
  cell: (row: Row) => ComponentChildren;
}

export const NONE = "–";

export function Table<Row>({
  columns,
  rows,
}: {
  columns: Column<Row>[];
  rows: Row[];
}): JSX.Element {
  const style = (column: Column<Row>): string => `cell-${column.content ?? "figure"}`;
  return (
    <div class="scroll">
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th scope="col" class={style(column)}>
                <div>{column.heading}</div>
                {column.kind && <KindTag kind={column.kind} />}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              {columns.map((column) => (
                <td class={style(column)}>{column.cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
