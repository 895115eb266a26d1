import { scaleLog } from "d3-scale";
import { area, line } from "d3-shape";
import type { JSX } from "preact";
import type { MeasuredRun } from "../attachment-data";
import type { Result } from "../data";
import * as format from "../format";
import { across, type Axis, linearAxis, Plot, upwards } from "./plot";

const FRAME = { width: 350, height: 215, left: 40 };
const MOST_SIZE_TICKS = 5;

/** From the power of two below the smallest size to the one nearest the largest, or beyond. */
function sizeAxis(sizes: number[]): Axis {
  const first = Math.floor(Math.log2(Math.min(...sizes)));
  const last = Math.max(Math.ceil(Math.log2(Math.max(...sizes))), first + 1);
  const step = Math.ceil((last - first + 1) / MOST_SIZE_TICKS);
  const count = Math.floor((last - first) / step) + 1;
  return {
    scale: scaleLog([2 ** first, 2 ** last], across(FRAME)),
    ticks: Array.from({ length: count }, (_, index) => 2 ** (last - index * step)),
    text: format.bytes,
    title: "Message size",
  };
}

interface CurveProps {
  /** These two hold at least one size between them, and none of zero. */
  results: Result[];
  measured: MeasuredRun["rows"];
  label: string;
}

export function BandwidthCurve({ results, measured, label }: CurveProps): JSX.Element {
  const x = sizeAxis([...results, ...measured].map((each) => each.size_bytes));
  const highest = Math.max(
    ...results.flatMap((result) => [result.bound_busbw_GBps, result.busbw_high_GBps]),
    ...measured.map((row) => row.busbw_GBps),
  );
  const y = linearAxis(highest, upwards(FRAME), "Bus bandwidth, GB/s", format.number);
  const atSize = (each: { size_bytes: number }): number => x.scale(each.size_bytes);
  const band = area<Result>(
    atSize,
    (result) => y.scale(result.busbw_low_GBps),
    (result) => y.scale(result.busbw_high_GBps),
  );
  const bound = line<Result>(atSize, (result) => y.scale(result.bound_busbw_GBps));
  const curve = line<Result>(atSize, (result) => y.scale(result.busbw_GBps));
  return (
    <Plot frame={FRAME} x={x} y={y} label={label}>
      <path class="band" d={band(results) ?? ""} />
      <path class="bound" d={bound(results) ?? ""} />
      <path class="curve" d={curve(results) ?? ""} />
      {results.map((result) => (
        <circle class="point" cx={atSize(result)} cy={y.scale(result.busbw_GBps)} r={2}>
          <title>{`${format.bytes(result.size_bytes)}: ${format.decimal(result.busbw_GBps)} GB/s predicted (${format.method(result)})`}</title>
        </circle>
      ))}
      {measured.map((row) => (
        <path
          class="measured"
          d="M0-4.5 4.5 0 0 4.5-4.5 0Z"
          transform={`translate(${atSize(row)} ${y.scale(row.busbw_GBps)})`}
        >
          <title>{`${format.bytes(row.size_bytes)}: ${format.decimal(row.busbw_GBps)} GB/s measured`}</title>
        </path>
      ))}
    </Plot>
  );
}
