import { scaleLinear } from "d3-scale";
import { line } from "d3-shape";
import type { JSX } from "preact";
import type { PacketSeries, PortName } from "../attachment-data";
import * as format from "../format";
import { Legend } from "../widgets";
import { across, type Axis, type Frame, linearAxis, Plot, upwards } from "./plot";

// One above the other, on the same time axis.
const QUEUE_FRAME = { width: 1100, height: 220, left: 120 };
const LANE_HEIGHT = 22;
const LONGEST_LABEL = 18;
const KIB = 1024;

export function portName({ device, port }: PortName): string {
  return `${device}:${port}`;
}

function timeAxis({ time_us }: PacketSeries, frame: Frame): Axis {
  return linearAxis(time_us.at(-1) ?? 0, across(frame), "Time, µs", format.number);
}

/** `peak` is in bytes. The series are samples, which can miss it. */
export function QueuePlot({ series, peak }: { series: PacketSeries; peak: number }): JSX.Element {
  if (series.queues.length === 0) return <p class="absent">No queue built up.</p>;
  const x = timeAxis(series, QUEUE_FRAME);
  const deepest = Math.max(peak, ...series.queues.flatMap((queue) => queue.queued_bytes));
  const y = linearAxis(
    deepest / KIB,
    upwards(QUEUE_FRAME),
    "Deepest queues, sampled, KiB",
    format.number,
  );
  const [left, right] = across(QUEUE_FRAME);
  const level = y.scale(deepest / KIB);
  const path = line<number>(
    (_, step) => x.scale(series.time_us[step] ?? 0),
    (bytes) => y.scale(bytes / KIB),
  );
  return (
    <div class="queue-plot">
      <Plot frame={QUEUE_FRAME} x={x} y={y} label="Queue depth over time">
        {series.queues.map((queue, index) => (
          <path class={`queue hue-${index}`} d={path(queue.queued_bytes) ?? ""} />
        ))}
        <line class="peak" x1={left} x2={right} y1={level} y2={level} />
      </Plot>
      <Legend
        entries={[
          ...series.queues.map((queue, index): [string, string] => [
            `swatch-hue hue-${index}`,
            portName(queue),
          ]),
          ["swatch-peak", `True peak: ${format.bytes(deepest)}`],
        ]}
      />
    </div>
  );
}

/** A lane for each port, filled to the share of each step in which it was paused. */
export function PausePlot({ series }: { series: PacketSeries }): JSX.Element {
  const { pauses, time_us: times } = series;
  if (pauses.length === 0) return <p class="absent">No port was paused.</p>;
  const frame = { ...QUEUE_FRAME, height: 62 + LANE_HEIGHT * pauses.length };
  const x = timeAxis(series, frame);
  const y: Axis = {
    scale: scaleLinear([pauses.length - 0.5, -0.5], upwards(frame)),
    ticks: pauses.map((_, lane) => lane),
    text: (lane) => pauses.map(portName)[lane]?.slice(-LONGEST_LABEL) ?? "",
    title: "Ports paused longest; a full bar is paused throughout",
  };
  const bar = (lane: number, share: number, step: number): string => {
    const height = share * 0.7 * LANE_HEIGHT;
    const [from, to] = [step - 1, step].map((end) => x.scale(times[end] ?? 0));
    return share > 0 ? `M${from} ${y.scale(lane) - height / 2}H${to}v${height}H${from}Z` : "";
  };
  return (
    <div class="pause-plot">
      <Plot frame={frame} x={x} y={y} label="Pauses over time">
        {pauses.map((port, lane) => (
          <path
            class="pause"
            d={port.paused_share.map((share, step) => bar(lane, share, step)).join("")}
          >
            <title>{portName(port)}</title>
          </path>
        ))}
      </Plot>
    </div>
  );
}
