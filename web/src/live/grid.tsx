import type { ComponentChildren, JSX } from "preact";

interface GridProps {
  label: string;
  heads: ComponentChildren[];
  rows: ComponentChildren[][];
}

/** A table whose first column names its rows, and whose others hold figures. */
export function Grid({ label, heads, rows }: GridProps): JSX.Element {
  const kind = (column: number): string | undefined => (column > 0 ? "live-figure" : undefined);
  return (
    <div class="live-grid">
      <table aria-label={label}>
        <thead>
          <tr>
            {heads.map((head, column) => (
              <th key={column} scope="col" class={kind(column)}>
                {head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={row}>
              {cells.map((cell, column) => (
                <td key={column} class={kind(column)}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
