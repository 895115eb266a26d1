import type { JSX } from "preact";
import { BandwidthBar } from "../charts/bandwidth-bar";
import type { Comparison, ComparisonCase, Predictions, Result } from "../data";
import * as format from "../format";
import { usePart } from "../use-part";
import { type Column, Legend, Loaded, Table, type ViewProps } from "../widgets";
import { resultColumns } from "./result-columns";

interface Row {
  step: ComparisonCase;
  result: Result;
}

function rowsByCollective(comparison: Comparison): Map<string, Row[]> {
  const rows = new Map<string, Row[]>();
  for (const step of comparison.cases) {
    for (const { collective, results } of step.predictions) {
      const result = results.at(-1);
      if (result) rows.set(collective, [...(rows.get(collective) ?? []), { step, result }]);
    }
  }
  return rows;
}

function caseCell({ step, result }: Row): JSX.Element {
  return (
    <>
      <strong>{step.label}</strong>
      <div class="detail">
        {format.facts(
          format.counted(step.switches, "switch", "switches"),
          format.bytes(result.size_bytes),
          format.method(result),
        )}
      </div>
      {result.too_close_to_previous && (
        <div class="detail too-close">Too close to call against the case above</div>
      )}
    </>
  );
}

function CollectiveCard({ collective, rows }: { collective: string; rows: Row[] }): JSX.Element {
  const fullScale = Math.max(
    ...rows.flatMap(({ result }) => [result.bound_busbw_GBps, result.busbw_p95_GBps]),
  );
  const columns: Column<Row>[] = [
    { heading: "Case", content: "text", cell: caseCell },
    {
      heading: "Bus bandwidth and bottleneck",
      content: "chart",
      cell: ({ result }) => (
        <>
          <BandwidthBar
            result={result}
            fullScale={fullScale}
            whiskers={[result.busbw_p5_GBps, result.busbw_p95_GBps]}
          />
          <div class="detail">{result.bottleneck.description}</div>
        </>
      ),
    },
    ...resultColumns((row: Row) => row.result),
  ];
  return (
    <figure class="card" data-collective={collective}>
      <h3>{format.title(collective)}</h3>
      <Table columns={columns} rows={rows} />
    </figure>
  );
}

function Steps({ comparison }: { comparison: Comparison }): JSX.Element {
  return (
    <>
      <p class="lead">
        The same servers, with each case building on the last. Equal bars mean that a step gains
        nothing at this size.
      </p>
      <Legend
        entries={[
          ["swatch-bar", "Prediction"],
          ["swatch-whisker", "p5–p95 over trials"],
          ["swatch-bound-upright", "Capacity bound"],
        ]}
      />
      {[...rowsByCollective(comparison)].map(([collective, rows]) => (
        <CollectiveCard collective={collective} rows={rows} />
      ))}
    </>
  );
}

export function ComparisonView({ source }: ViewProps): JSX.Element {
  return (
    <Loaded part={usePart<Predictions>(source, "predictions")} missing="No comparison">
      {({ comparison, notes }) =>
        comparison ? (
          <Steps comparison={comparison} />
        ) : (
          <p class="absent">{notes.find((note) => note.includes("the comparison"))}</p>
        )
      }
    </Loaded>
  );
}
