import type { JSX } from "preact";
import { type PacketRun, useAttached } from "../attachment-data";
import { PausePlot, portName, QueuePlot } from "../charts/packet-plots";
import * as format from "../format";
import { usePart } from "../use-part";
import { type Column, HowToAttach, Loaded, Table, type ViewProps } from "../widgets";

interface Incast extends PacketRun {
  /** GPU ranks. */
  senders: number[];
  flow_bytes: number;
}

const COLUMNS: Column<PacketRun["packet_run"]["ports"][number]>[] = [
  { heading: "Port", content: "text", cell: portName },
  { heading: "To", content: "text", cell: (port) => port.peer },
  { heading: "Deepest queue", cell: (port) => format.bytes(port.deepest_queue_bytes) },
  { heading: "ECN marks", cell: (port) => format.number(port.ecn_marks) },
  { heading: "Pauses sent", cell: (port) => format.number(port.pfc_pauses) },
  { heading: "Paused, µs", cell: (port) => format.decimal(port.paused_us) },
  { heading: "Drops", cell: (port) => format.number(port.drops) },
];

function PacketCard({ heading, run }: { heading: string; run: PacketRun }): JSX.Element {
  const { series, ports, deadlock, complete, ...setup } = run.packet_run;
  const counters = run.results.at(-1)?.counters;
  return (
    <figure class="card dense">
      <h3>{heading}</h3>
      <div class="detail packet-counters">
        {format.facts(
          ...[run.collective, run.load_balancing, setup.transport].map(
            (name) => name && format.displayName(name),
          ),
          setup.congestion_control === "none"
            ? "no congestion control"
            : format.displayName(setup.congestion_control),
          `${format.decimal(setup.simulated_us)} µs`,
          ...(counters
            ? [
                format.counted(counters.packets, "packet"),
                format.counted(counters.ecn_marks, "ECN mark"),
                format.counted(counters.pfc_pauses, "pause"),
                format.counted(counters.drops, "drop"),
              ]
            : []),
        )}
      </div>
      {(deadlock || !complete) && (
        <p class="status-bad">
          {deadlock
            ? `Deadlock at ${format.decimal(deadlock.at_us)} µs.`
            : "The run did not finish."}
        </p>
      )}
      {series ? (
        <>
          <QueuePlot series={series} peak={counters?.deepest_queue_bytes ?? 0} />
          <PausePlot series={series} />
        </>
      ) : (
        <p class="absent">
          This run was not recorded over time: for the plots, simulate with <code>-o DIR</code>.
        </p>
      )}
      <details open={!series}>
        <summary>The ports with the most drops and the deepest queues</summary>
        <Table columns={COLUMNS} rows={ports} />
      </details>
    </figure>
  );
}

export function PacketsView({ source }: ViewProps): JSX.Element {
  const attached = useAttached(source, "packets").data ?? [];
  return (
    <>
      <p class="lead">
        Predictions of the packet engine, which follows each packet through the switches' buffers.
      </p>
      {attached.map((run) => (
        <PacketCard heading={run.file} run={run} />
      ))}
      <Loaded part={usePart<Incast>(source, "incast")} missing="No incast was run">
        {(run) => (
          <PacketCard
            heading={`Incast: ${format.bytes(run.flow_bytes)} to rank 0 from each of ranks ${run.senders.join(", ")}`}
            run={run}
          />
        )}
      </Loaded>
      {attached.length === 0 && (
        <HowToAttach
          source={source}
          what="your own traffic"
          command="railfab simulate SPEC --engine packet --size 16M -o run"
          file="run/prediction.json"
        />
      )}
    </>
  );
}
