import type { JSX } from "preact";
import type { Failure, Failures } from "../data";
import * as format from "../format";
import { usePart } from "../use-part";
import { type Column, Loaded, NONE, Table, type ViewProps } from "../widgets";

export function failureScope({ network, side, kind }: Failure): string {
  const words = [
    network !== "backend" && network !== kind && network,
    side,
    format.displayName(kind),
  ];
  return format.title(words.filter(Boolean).join(" "));
}

function isSampled(failure: Failure): boolean {
  return failure.instances_covered < failure.instances;
}

const COLUMNS: Column<Failure>[] = [
  { heading: "Kind", content: "text", cell: failureScope },
  { heading: "The worst", content: "text", cell: (row) => row.name },
  { heading: "Out of", cell: (row) => format.number(row.instances) + (isSampled(row) ? "*" : "") },
  { heading: "GPUs cut off", cell: (row) => format.number(row.gpus_cut_off) },
  {
    heading: "A running job",
    content: "text",
    cell: (row) => (row.job_survives ? "Survives" : `Stops: ${row.job_reason}`),
  },
  { heading: "GPUs on restart", cell: (row) => format.number(row.restart.gpus) },
  {
    heading: "GB/s",
    kind: "prediction",
    cell: ({
      restart: {
        results: [result],
      },
    }) => (result ? format.decimal(result.busbw_GBps) : NONE),
  },
  {
    heading: "Of healthy",
    kind: "prediction",
    cell: ({
      restart: {
        results: [result],
      },
    }) => (result ? format.percent(result.share_of_healthy) : NONE),
  },
];

export function FailuresView({ source }: ViewProps): JSX.Element {
  return (
    <Loaded part={usePart<Failures>(source, "single_failures")} missing="Not studied">
      {({ failures = [], notes }) => (
        <>
          <p class="lead">
            One thing fails in a healthy cluster that runs all-reduce on every GPU. The worst comes
            first.
          </p>
          <div class="card dense">
            <Table columns={COLUMNS} rows={failures} />
            {failures.some(isSampled) && (
              <p class="detail">
                * Too many differ to try them all: this is the worst of the likeliest.
              </p>
            )}
            {notes.map((note) => (
              <p class="detail">{note}</p>
            ))}
          </div>
        </>
      )}
    </Loaded>
  );
}
