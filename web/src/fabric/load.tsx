// Heat maps of the links between switches, one for each way to balance them.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { bytes, counted, number } from "../format";
import type { Source } from "../source";
import { usePart } from "../use-part";
import { groupBy } from "./graph";

interface HeatGrid {
  from: string;
  to: string;
  rows: string[];
  columns: number;
  switches_per_row: number;
  links_per_column: number;
}

type Cells = (number | null)[][];

interface HeatRun {
  load_balancing: string;
  why_none?: string;
  busiest: string;
  busiest_ms?: number;
  directions: number;
  idle_directions: number;
  cells: Cells[];
}

interface LinkLoad {
  why_none?: string;
  flows: number;
  gpus: number;
  flow_bytes: number;
  shift: number;
  grids: HeatGrid[];
  runs: HeatRun[];
}

const WARM_STEPS = 5;
const TITLES: Record<string, string> = {
  ecmp: "ECMP",
  srv6: "SRv6",
  spray: "Spraying",
  pinned: "Static routes",
  adaptive: "Adaptive routing",
};

/** The nearest step, but idle links have one to themselves. */
function heatClass(ms: number | null, most: number): string {
  if (ms === null) return "heat-down";
  const step = Math.max(1, Math.round((ms / most) * WARM_STEPS));
  return `heat-${ms === 0 ? 0 : step}`;
}

function HeatMap(props: { grid: HeatGrid; cells: Cells; most: number }): JSX.Element {
  const { grid, cells, most } = props;
  const [pointed, setPointed] = useState<string>();
  const rowHeight = Math.min(1.5, (grid.columns * 0.55) / cells.length);
  const squares = cells.flatMap((row, y) => row.map((ms, x) => ({ ms, x, y })));
  const point = (event: JSX.TargetedPointerEvent<SVGSVGElement>): void => {
    const area = event.currentTarget.getBoundingClientRect();
    const y = Math.floor(((event.clientY - area.top) / area.height) * cells.length);
    const x = Math.floor(((event.clientX - area.left) / area.width) * grid.columns);
    const ms = cells[y]?.[x];
    const where = `${grid.rows[y]}, link ${x * grid.links_per_column + 1}`;
    setPointed(ms === undefined ? ms : `${where}: ${ms === null ? "down" : `${number(ms)} ms`}`);
  };
  const merged = grid.switches_per_row * grid.links_per_column;
  return (
    <figure>
      <svg
        viewBox={`0 0 ${grid.columns} ${cells.length * rowHeight}`}
        role="img"
        aria-label={`Load of the links from ${grid.from} to ${grid.to}`}
        onPointerMove={point}
        onPointerLeave={() => setPointed(undefined)}
      >
        {[...groupBy(squares, ({ ms }) => heatClass(ms, most))].map(([name, own]) => (
          <path
            key={name}
            class={name}
            d={own
              .map(({ x, y }) => `M${x},${y * rowHeight}h.92v${rowHeight * 0.92}h-.92z`)
              .join("")}
          />
        ))}
      </svg>
      <figcaption>
        {pointed ??
          `${grid.from} to ${grid.to}` + (merged > 1 ? `; a cell is the busiest of ${merged}` : "")}
      </figcaption>
    </figure>
  );
}

function HeatScale({ most, hasDown }: { most: number; hasDown: boolean }): JSX.Element {
  return (
    <ul class="fabric-legend" aria-label="Time that a link is busy">
      {Array.from({ length: WARM_STEPS + 1 }, (_, step) => (
        <li key={step}>
          <span class={`chip heat-${step}`} />
          {step === 0
            ? "idle"
            : `about ${number(Math.round((most * step * 10) / WARM_STEPS) / 10)} ms`}
        </li>
      ))}
      {hasDown && (
        <li>
          <span class="chip heat-down" />
          down
        </li>
      )}
    </ul>
  );
}

function Maps({ load }: { load: LinkLoad }): JSX.Element {
  const most = Math.max(...load.runs.map((run) => run.busiest_ms ?? 0));
  return (
    <>
      <p class="fabric-note">
        Prediction for one launch of {counted(load.flows, "flow")} of {bytes(load.flow_bytes)}: each
        GPU sends to the one {counted(load.shift, "rank")} on. A row is a switch, and a cell shows
        how long one of its links is busy, in the busier direction.
      </p>
      <div class="fabric-heat">
        {load.runs.map((run) => (
          <div key={run.load_balancing} data-balancer={run.load_balancing}>
            <h4>{TITLES[run.load_balancing]}</h4>
            {run.why_none ? (
              <p class="fabric-note">Skipped: {run.why_none}.</p>
            ) : (
              <>
                <p class="fabric-latency">
                  <strong>{number(run.busiest_ms ?? 0)} ms</strong> on {run.busiest}
                  <span>
                    <br />
                    {number(run.idle_directions)} of {number(run.directions)} link directions idle
                  </span>
                </p>
                {load.grids.map((grid, index) => (
                  <HeatMap key={index} grid={grid} cells={run.cells[index] ?? []} most={most} />
                ))}
              </>
            )}
          </div>
        ))}
      </div>
      <HeatScale
        most={most}
        hasDown={load.runs.some((run) => !run.why_none && run.cells.flat(2).includes(null))}
      />
    </>
  );
}

export function LoadMaps({ source }: { source: Source }): JSX.Element {
  const { data, error, isLoading } = usePart<LinkLoad>(source, "link_load");
  const reason = error ?? data?.why_none;
  return (
    <div class="card" id="link-load" aria-busy={isLoading}>
      <h3>Link load</h3>
      {reason ? <p class="fabric-note">Skipped: {reason}.</p> : data && <Maps load={data} />}
    </div>
  );
}
