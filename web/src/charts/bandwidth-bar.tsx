import type { JSX } from "preact";
import type { Result } from "../data";
import * as format from "../format";

const HEIGHT = 26;
const MIDDLE = HEIGHT / 2;
const BAR_HEIGHT = 16;
const WHISKER_CAP = 4;

/** A prediction as a bar with whiskers, beside its bound. It stretches to its container. */
export function BandwidthBar({
  result,
  fullScale,
  whiskers: [low, high],
}: {
  result: Result;
  fullScale: number;
  /** In GB/s. */
  whiskers: [low: number, high: number];
}): JSX.Element {
  // A job of one rank has a bus bandwidth, and so a scale, of zero.
  const x = (value: number): string => `${fullScale > 0 ? (100 * value) / fullScale : 0}%`;
  const bar = (style: string, value: number): JSX.Element => (
    <rect class={style} y={MIDDLE - BAR_HEIGHT / 2} width={x(value)} height={BAR_HEIGHT} rx={2} />
  );
  const upright = (style: string, value: number, reach: number): JSX.Element => (
    <line class={style} x1={x(value)} x2={x(value)} y1={MIDDLE - reach} y2={MIDDLE + reach} />
  );
  const { busbw_GBps: predicted, bound_busbw_GBps: bound } = result;
  const label = `Predicted ${format.decimal(predicted)} GB/s, capacity bound ${format.decimal(bound)} GB/s`;
  return (
    <svg class="bandwidth-bar" height={HEIGHT} role="img" aria-label={label}>
      {bar("track", bound)}
      {bar("bar", predicted)}
      <line class="whisker" x1={x(low)} x2={x(high)} y1={MIDDLE} y2={MIDDLE} />
      {upright("whisker", low, WHISKER_CAP)}
      {upright("whisker", high, WHISKER_CAP)}
      {upright("bound", bound, MIDDLE)}
    </svg>
  );
}
