import { type ScaleContinuousNumeric, scaleLinear } from "d3-scale";
import type { ComponentChildren, JSX } from "preact";

export type Scale = ScaleContinuousNumeric<number, number>;

export interface Frame {
  width: number;
  height: number;
  left: number;
}

export interface Axis {
  scale: Scale;
  ticks: number[];
  text: (value: number) => string;
  title?: string;
}

const TICKS = 5;

export function across({ width, left }: Frame): [number, number] {
  return [left, width - 22];
}

export function upwards({ height }: Frame): [number, number] {
  return [height - 36, 26];
}

/** From 0 to a round value at or above `highest`. */
export function linearAxis(
  highest: number,
  range: [number, number],
  title: string,
  text: Axis["text"],
): Axis {
  const scale = scaleLinear([0, highest || 1], range).nice(TICKS);
  return { scale, ticks: scale.ticks(TICKS), text, title };
}

interface PlotProps {
  frame: Frame;
  x: Axis;
  y: Axis;
  label: string;
  children: ComponentChildren;
}

/** Axes and a grid, under the marks that it is given. */
export function Plot({ frame, x, y, label, children }: PlotProps): JSX.Element {
  const [left, right] = across(frame);
  const [bottom, top] = upwards(frame);
  return (
    <svg class="plot" viewBox={`0 0 ${frame.width} ${frame.height}`} role="img" aria-label={label}>
      {x.ticks.map((value) => (
        <g transform={`translate(${x.scale(value)})`}>
          <line class="plot-grid" y1={top} y2={bottom + 4} />
          <text y={bottom + 17} text-anchor="middle">
            {x.text(value)}
          </text>
        </g>
      ))}
      {y.ticks.map((value) => (
        <g transform={`translate(0 ${y.scale(value)})`}>
          <line class="plot-grid" x1={left} x2={right} />
          <text x={left - 7} y={4} text-anchor="end">
            {y.text(value)}
          </text>
        </g>
      ))}
      <text x={left} y={top - 12}>
        {y.title}
      </text>
      <text x={right} y={frame.height - 3} text-anchor="end">
        {x.title}
      </text>
      {children}
    </svg>
  );
}
