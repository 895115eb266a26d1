import type { JSX } from "preact";
import { type MeasuredRun, useAttached } from "../attachment-data";
import { BandwidthCurve } from "../charts/bandwidth-curve";
import type { Prediction, Predictions, Result } from "../data";
import * as format from "../format";
import { usePart } from "../use-part";
import { type Column, HowToAttach, Legend, Loaded, NONE, Table, type ViewProps } from "../widgets";
import { resultColumns } from "./result-columns";

type FiledRun = MeasuredRun & { file: string };

/** One chart: a job's prediction, and the measured runs of that same job. */
interface Chart {
  collective: string | null;
  ranks: number | null;
  prediction?: Prediction;
  runs: FiledRun[];
}

const SIZE: Column<{ size_bytes: number }> = {
  heading: "Size",
  content: "text",
  cell: (row) => format.bytes(row.size_bytes),
};
const PREDICTED: Column<Result>[] = [SIZE, ...resultColumns((result: Result) => result)];
const MEASURED: Column<MeasuredRun["rows"][number]>[] = [
  SIZE,
  { heading: "GB/s", kind: "measurement", cell: (row) => format.decimal(row.busbw_GBps) },
];

/** A run on another number of ranks is another job, so it gets a chart and a prediction of its own. */
function chartsOf(curves: Prediction[], runs: FiledRun[]): Chart[] {
  const charts: Chart[] = curves.map((prediction) => ({ ...prediction, prediction, runs: [] }));
  for (const run of runs) {
    const same = charts.find(
      ({ collective, ranks }) =>
        ranks !== null && collective === run.collective && ranks === run.ranks,
    );
    if (same) same.runs.push(run);
    else charts.push({ ...run, runs: [run] });
  }
  return charts.sort((a, b) => Math.sign(b.runs.length) - Math.sign(a.runs.length));
}

/** Names each size at which NCCL changes its algorithm or protocol. */
function algorithmsBySize(results: Result[]): string {
  const methods = results.map(format.method);
  return results
    .filter((_, index) => methods[index] !== methods[index - 1])
    .map((result) => `From ${format.bytes(result.size_bytes)}: ${format.method(result)}`)
    .join(" · ");
}

function measuredText({ file, line, rows, has_failed }: FiledRun): string {
  const last = rows.at(-1);
  const figure = last
    ? `${format.decimal(last.busbw_GBps)} GB/s measured at ${format.bytes(last.size_bytes)}`
    : NONE;
  return `${figure} (${file}:${line}${has_failed ? ", a run that failed" : ""})`;
}

function CurveCard({ collective, ranks, prediction, runs }: Chart): JSX.Element | null {
  // A size too small to split among the ranks is rounded to 0, which a log axis cannot show.
  const results = prediction?.results.filter((result) => result.size_bytes > 0) ?? [];
  const measured = runs.flatMap((run) => run.rows).filter((row) => row.size_bytes > 0);
  if (results.length + measured.length === 0) return null;
  const largest = results.at(-1);
  const name = format.title(collective ?? "unnamed test");
  return (
    <figure class="card dense" data-collective={collective}>
      <h3>{name}</h3>
      <div class="detail">
        {prediction ? format.settings(prediction) : ranks && format.counted(ranks, "rank")}
      </div>
      <BandwidthCurve
        results={results}
        measured={measured}
        label={`${name} bus bandwidth by message size`}
      />
      {largest ? (
        <p class="curve-answer">
          <strong>{format.decimal(largest.busbw_GBps)} GB/s</strong> predicted at{" "}
          {format.bytes(largest.size_bytes)}; bound {format.decimal(largest.bound_busbw_GBps)} GB/s
        </p>
      ) : (
        <p class="detail">
          {format.sentence(
            `No prediction: ${runs[0]?.obstacle ?? "the log does not tell its job"}`,
          )}
        </p>
      )}
      {[...new Set(runs.flatMap((run) => run.cautions ?? []))].map((caution) => (
        <p key={caution} class="detail">
          <strong>Warning:</strong> {format.sentence(caution)}
        </p>
      ))}
      {runs.map((run) => (
        <p class="curve-answer measured-answer">{measuredText(run)}</p>
      ))}
      {largest && <div class="detail">Bottleneck: {largest.bottleneck.description}</div>}
      <details>
        <summary>Every size</summary>
        <p class="detail algorithms">{algorithmsBySize(results)}</p>
        {largest && <Table columns={PREDICTED} rows={results} />}
        {runs.map((run) => (
          <Table columns={MEASURED} rows={run.rows} />
        ))}
      </details>
    </figure>
  );
}

const LEGEND: [string, string][] = [
  ["swatch-line", "Prediction"],
  ["swatch-band", "Range of nine in ten measurements"],
  ["swatch-bound", "Capacity bound"],
];

export function CurvesView({ source }: ViewProps): JSX.Element {
  const logs = useAttached(source, "nccl-tests").data ?? [];
  const runs = logs.flatMap(({ file, runs }) => runs.map((run) => ({ ...run, file })));
  return (
    <Loaded part={usePart<Predictions>(source, "predictions")} missing="No predictions">
      {({ curves }) => (
        <>
          <p class="lead">
            Bus bandwidth of the healthy fabric, as nccl-tests reports it. Each chart has its own
            scale; the <a href="#notes">notes</a> name any that were skipped.
          </p>
          <Legend
            entries={runs.length > 0 ? [...LEGEND, ["swatch-measured", "Measurement"]] : LEGEND}
          />
          <div class="curve-grid">
            {chartsOf(curves, runs).map((chart) => (
              <CurveCard {...chart} />
            ))}
          </div>
          {runs.length === 0 && (
            <HowToAttach
              source={source}
              what="measured points"
              command="all_reduce_perf -b 1K -e 8G -f 2 > run.log"
              file="run.log"
            />
          )}
        </>
      )}
    </Loaded>
  );
}
