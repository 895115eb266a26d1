// Heat maps of the links between switches, one for each way to balance them.
import { scaleLinear } from "d3-scale";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { bytes, counted, decimal, number } from "../format";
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

// Of the theme's colours, `--heat-0` is idle, `--heat-1` the best balancer's, and this the last.
const HOTTEST = 5;
// Finer than the eye tells apart, and few enough for one shape each.
const SHADES_A_COLOUR = 25;
const TITLES: Record<string, string> = {
  ecmp: "ECMP",
  srv6: "SRv6",
  spray: "Spraying",
  pinned: "Static routes",
  adaptive: "Adaptive routing",
};

/** From a link's time to its place among the theme's colours. */
type Heat = ReturnType<typeof scaleLinear<number>>;

/** Anchored at the best balancer, so that a fabric which all of them balance stays cool. */
function heatOf({ runs }: LinkLoad): Heat {
  const times = runs.flatMap((run) => run.busiest_ms || []);
  const best = times.length > 0 ? Math.min(...times) : 0;
  return scaleLinear([0, best, Math.max(HOTTEST * best, ...times)], [0, 1, HOTTEST]).clamp(true);
}

function colourOf(ms: number | null, heat: Heat): string {
  if (ms === null) return "var(--series-none)";
  const place = ms && Math.max(1, Math.round(heat(ms) * SHADES_A_COLOUR)) / SHADES_A_COLOUR;
  const below = Math.min(Math.floor(place), HOTTEST - 1);
  const share = Math.round(100 * (place - below));
  return `color-mix(in srgb, var(--heat-${below + 1}) ${share}%, var(--heat-${below}))`;
}

function HeatMap(props: { grid: HeatGrid; cells: Cells; heat: Heat }): JSX.Element {
  const { grid, cells, heat } = props;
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
        {[...groupBy(squares, ({ ms }) => colourOf(ms, heat))].map(([fill, own]) => (
          <path
            key={fill}
            class={own[0]?.ms === null ? "heat-down" : undefined}
            style={{ fill }}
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

function HeatScale({ heat, hasDown }: { heat: Heat; hasDown: boolean }): JSX.Element {
  const best = heat.invert(1);
  const stops = Array.from({ length: best > 0 ? HOTTEST + 1 : 1 }, (_, stop) => heat.invert(stop));
  const ramp = `linear-gradient(to right in srgb, ${stops.map((ms) => colourOf(ms, heat)).join()})`;
  return (
    <div class="heat-scale" role="group" aria-label="Time that a link is busy">
      <ol style={{ "--ramp": ramp }}>
        {stops.map((ms, stop) => (
          <li key={stop}>{stop === 0 ? "idle" : `${decimal(ms)} ms`}</li>
        ))}
      </ol>
      <ul class="fabric-legend">
        {hasDown && (
          <li>
            <span class="chip hue-none" />
            down
          </li>
        )}
        {best > 0 && (
          <li>{decimal(best)} ms is the busiest link under the best of these balancers.</li>
        )}
      </ul>
    </div>
  );
}

function Maps({ load }: { load: LinkLoad }): JSX.Element {
  const heat = heatOf(load);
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
                  <HeatMap key={index} grid={grid} cells={run.cells[index] ?? []} heat={heat} />
                ))}
              </>
            )}
          </div>
        ))}
      </div>
      <HeatScale
        heat={heat}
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
      <h3>Link load on the backend</h3>
      {reason ? <p class="fabric-note">Skipped: {reason}.</p> : data && <Maps load={data} />}
    </div>
  );
}
