// Pan and zoom over a scene. The picture is drawn in the screen's pixels, so that text keeps its size.
import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity, type ZoomTransform } from "d3-zoom";
import type { RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Point, Rect } from "./scene";

const MARGIN = 16;
const HEIGHT = { least: 240, most: 620 };
const LARGEST_FIT = 1.5;
const LARGEST_ZOOM = 24;
const PAN_STEP = 80;

export interface Viewport {
  ref: RefObject<SVGSVGElement>;
  width: number;
  height: number;
  k: number;
  /** The zoom at which the whole scene shows. */
  fitK: number;
  point(point: Point): Point;
  rect(rect: Rect): Rect;
  /** Of a rectangle on the screen. */
  shows(rect: Rect): boolean;
  zoomBy(factor: number): void;
  /** Without a rectangle, the whole scene. */
  zoomTo(rect?: Rect): void;
  onKeyDown(event: KeyboardEvent): void;
}

function useWidth(ref: RefObject<SVGSVGElement>): number {
  const [width, setWidth] = useState(1000);
  useLayoutEffect(() => {
    const parent = ref.current?.parentElement as HTMLElement;
    const measure = (): void => setWidth((last) => parent.clientWidth || last);
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    observer.observe(parent);
    measure();
    return () => observer.disconnect();
  }, []);
  return width;
}

export function useZoom(scene: { width: number; height: number }): Viewport {
  const ref = useRef<SVGSVGElement>(null);
  const width = useWidth(ref);
  const byWidth = Math.min(LARGEST_FIT, (width - 2 * MARGIN) / scene.width);
  const wanted = scene.height * byWidth + 2 * MARGIN;
  const height = Math.round(Math.max(HEIGHT.least, Math.min(HEIGHT.most, wanted)));
  const framing = ({ x, y, w, h }: Rect, most: number): ZoomTransform => {
    const k = Math.min(most, (width - 2 * MARGIN) / w, (height - 2 * MARGIN) / h);
    return zoomIdentity
      .translate(width / 2 - k * (x + w / 2), height / 2 - k * (y + h / 2))
      .scale(k);
  };
  const fit = framing({ x: 0, y: 0, w: scene.width, h: scene.height }, LARGEST_FIT);

  const [view, setView] = useState(fit);
  const behaviour = useMemo(
    () =>
      zoom<SVGSVGElement, unknown>()
        .clickDistance(4)
        // The wheel scrolls the page until the picture has the focus.
        .filter((event: MouseEvent) =>
          event.type === "wheel"
            ? event.ctrlKey || document.activeElement === ref.current
            : event.type !== "dblclick" && !event.button,
        )
        .on("zoom", (event: D3ZoomEvent<SVGSVGElement, unknown>) => setView(event.transform)),
    [],
  );
  const svg = (): ReturnType<typeof select<SVGSVGElement, unknown>> =>
    select(ref.current as SVGSVGElement);
  useLayoutEffect(() => {
    behaviour.scaleExtent([fit.k / 2, LARGEST_ZOOM]).extent([
      [0, 0],
      [width, height],
    ]);
    behaviour.translateExtent([
      [-2 * MARGIN, -2 * MARGIN],
      [scene.width + 2 * MARGIN, scene.height + 2 * MARGIN],
    ]);
    svg().call(behaviour).call(behaviour.transform, fit);
  }, [width, scene.width, scene.height]);

  const zoomBy = (factor: number): void => behaviour.scaleBy(svg(), factor);
  const zoomTo = (rect?: Rect): void =>
    behaviour.transform(svg(), rect ? framing(rect, LARGEST_ZOOM) : fit);
  const pan = (x: number, y: number) => () =>
    behaviour.translateBy(svg(), (x * PAN_STEP) / view.k, (y * PAN_STEP) / view.k);
  const keys: Record<string, () => void> = {
    "+": () => zoomBy(2),
    "=": () => zoomBy(2),
    "-": () => zoomBy(0.5),
    "0": () => zoomTo(),
    ArrowLeft: pan(1, 0),
    ArrowRight: pan(-1, 0),
    ArrowUp: pan(0, 1),
    ArrowDown: pan(0, -1),
  };
  return {
    ref,
    width,
    height,
    k: view.k,
    fitK: fit.k,
    point: (point) => view.apply(point),
    rect: ({ x, y, w, h }) => ({
      x: view.applyX(x),
      y: view.applyY(y),
      w: w * view.k,
      h: h * view.k,
    }),
    shows: ({ x, y, w, h }) => x < width && y < height && x + w > 0 && y + h > 0,
    zoomBy,
    zoomTo,
    onKeyDown(event) {
      if (event.ctrlKey || event.metaKey || event.altKey || !keys[event.key]) return;
      event.preventDefault();
      keys[event.key]?.();
    },
  };
}
