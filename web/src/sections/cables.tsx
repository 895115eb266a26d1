import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import * as format from "../format";
import { usePart } from "../use-part";
import { type Column, Loaded, Table, type ViewProps } from "../widgets";

/** Offline, all rows that the report holds. Live, one page of the server's matches. */
interface CableList {
  words: string[];
  /** Each cell is a place in `words`. */
  rows: number[][];
  total: number;
  matches: number;
  page_size: number;
}

type Cells = string[];

const HEADINGS = [
  "From",
  "Port",
  "Rack",
  "To",
  "Port",
  "Rack",
  "Network",
  "Speed",
  "Medium",
  "Length",
  "Part",
];
const COLUMNS = HEADINGS.map((heading, index): Column<Cells> => ({
  heading,
  content: heading === "Speed" || heading === "Length" ? undefined : "text",
  cell: (cells) =>
    heading === "From" || heading === "To" ? <strong>{cells[index]}</strong> : cells[index],
}));

/** The server's rule: every term is somewhere in the row, which begins with its label. */
function found(rows: Cells[], search: string): Cells[] {
  const terms = search.toLowerCase().split(/\s+/);
  return rows.filter(([a, aPort, aRack, b, bPort, ...rest]) => {
    const text = `${a}:${aPort}--${b}:${bPort} ${aRack} ${rest.join(" ")}`.toLowerCase();
    return terms.every((term) => text.includes(term));
  });
}

function coverage({ rows, matches, total }: CableList, isLive: boolean): string {
  if (isLive || rows.length === total) {
    return `${format.counted(total, "link")}. A cable that splits has a row for each leg.`;
  }
  const held =
    matches === total
      ? "the first"
      : rows.length === matches
        ? "the first pod's"
        : "the first pod's first";
  return `This report holds ${held} ${format.number(rows.length)} of ${format.counted(total, "link")}; cables.csv and 'railfab serve' have them all.`;
}

export function CablesView({ source }: ViewProps): JSX.Element {
  const [{ search, skip }, setAsked] = useState({ search: "", skip: 0 });
  const isLive = source.live !== undefined;
  const part = usePart<CableList>(source, "cables", isLive ? { search, skip: `${skip}` } : {});
  const { data } = part;
  const held = useMemo(
    () => data?.rows.map((row) => row.map((place) => data.words[place] ?? "")) ?? [],
    [data],
  );
  const matching = useMemo(() => (isLive ? held : found(held, search)), [held, isLive, search]);
  const size = data?.page_size ?? 0;
  const count = isLive ? (data?.matches ?? 0) : matching.length;
  const page = isLive ? matching : matching.slice(skip, skip + size);
  const turn = (pages: number): void =>
    setAsked({ search, skip: Math.max(skip + pages * size, 0) });
  return (
    <>
      <p class="lead">{data && coverage(data, isLive)}</p>
      <div class="card dense">
        <div class="toolbar">
          <input
            type="search"
            aria-label="Search the cables"
            placeholder="Search by device, port, rack or part"
            value={search}
            onInput={(event) => setAsked({ search: event.currentTarget.value, skip: 0 })}
          />
          <span class="detail cable-count" role="status">
            {page.length > 0
              ? `${format.number(skip + 1)}–${format.number(skip + page.length)} of ${format.number(count)}`
              : data && "No cable matches"}
          </span>
          <button disabled={skip === 0} onClick={() => turn(-1)}>
            Previous
          </button>
          <button disabled={skip + size >= count} onClick={() => turn(1)}>
            Next
          </button>
        </div>
        <Loaded part={part} missing="No cable list">
          {() => <Table columns={COLUMNS} rows={page} />}
        </Loaded>
      </div>
    </>
  );
}
