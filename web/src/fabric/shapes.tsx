// The things in the picture. Each shows as much as its size on the screen has room for.
import type { JSX } from "preact";
import { counted, number } from "../format";
import type { LiveSource } from "../source";
import { whyDown } from "./faults";
import { type Device, farEnd, groupBy, type Link, type Port, portLabel } from "./graph";
import {
  type Bar,
  type Cell,
  countedRole,
  type Frame,
  gpuRect,
  middleX,
  type Point,
  portRect,
  type Rect,
  type Scene,
  type Trunk,
} from "./scene";
import type { Viewport } from "./use-zoom";

// The mean width of a character, at the picture's font size.
const CHARACTER = 6.1;
const LINE = 11;
const LEAST_PORT = 9;
export const SERIES_COLOURS = 8;

export type Colouring = "rail" | "plane";

export interface Look {
  view: Viewport;
  colouring: Colouring;
  /** The rails of a server's GPUs; empty in a domain where they mean nothing. */
  gpuRails: number[];
  /** How many rails or planes there are. */
  colours: number;
  /** Names of devices and labels of GPUs. */
  marked: ReadonlySet<string>;
  /** As `useFailed` gives them. */
  failed: ReadonlySet<string>;
  live?: LiveSource;
  onDevice(device: Device): void;
  onGpu(label: string, server: Device): void;
  onLink(link: Link, from: Device): void;
  onHover(thing?: Device | Link): void;
}

export function hue(label?: number): string {
  return label === undefined ? "hue-none" : `hue-${label % SERIES_COLOURS}`;
}

function box({ x, y, w, h }: Rect): Record<string, number> {
  return { x, y, width: Math.max(w, 0), height: Math.max(h, 0) };
}

/** The first of the texts that fits. */
function fitting(width: number, ...texts: (string | undefined)[]): string | undefined {
  return texts.find((text) => text !== undefined && text.length * CHARACTER <= width);
}

/** A dropped prefix leaves a mark, since the rest may be another device's whole name. */
function nameWithin(width: number, name: string): string | undefined {
  return fitting(width, name, name.replace(/^.*-/, "…"), /\d+$/.exec(name)?.[0]);
}

function Centred({ rect, text }: { rect: Rect; text?: string }): JSX.Element | null {
  return text === undefined || rect.h < 9 ? null : (
    <text class="centred" x={middleX(rect)} y={rect.y + rect.h / 2}>
      {text}
    </text>
  );
}

/** Says what each row of switches is, where they are too small for their names. */
export function RowLabels({ cells, view }: { cells: Cell[]; view: Viewport }): JSX.Element {
  const nameless = cells.filter(
    ({ device, gpus, w }) =>
      device.tier > 0 && gpus.length === 0 && !nameWithin(w * view.k - 4, device.name),
  );
  const labels = [...groupBy(nameless, ({ device, y }) => `${device.role} ${y}`)].map(
    ([key, row]) => {
      const [first, last] = [row[0], row.at(-1)] as [Cell, Cell];
      const [from, to] = [view.rect(first), view.rect(last)];
      const [left, right] = [Math.max(from.x, 0), Math.min(to.x + to.w, view.width)];
      const count = countedRole(row.length, first.device.role);
      const text = fitting(
        (right - left) / 2,
        `${count}, ${first.device.name} to ${last.device.name}`,
        count,
      );
      if (!text) return null;
      const [w, h] = [text.length * CHARACTER + LINE, LINE + 2];
      const rect = { x: (left + right - w) / 2, y: from.y + (from.h - h) / 2, w, h };
      return (
        <g key={key} class="row-label">
          <rect {...box(rect)} rx={3} />
          <Centred rect={rect} text={text} />
        </g>
      );
    },
  );
  return <g>{labels}</g>;
}

export function showsPorts(cell: Cell, view: Viewport): boolean {
  const first = cell.device.ports[0];
  if (!first || view.k < 2.2) return false;
  const { w, h } = portRect(cell, first);
  return Math.min(w, h) * view.k >= LEAST_PORT;
}

function PortShape({ cell, port, look }: { cell: Cell; port: Port; look: Look }): JSX.Element {
  const rect = look.view.rect(portRect(cell, port));
  const { link } = port;
  const click = (event: Event): void => {
    event.stopPropagation();
    look.onLink(link, cell.device);
  };
  return (
    <g
      class={`port ${hue(link[look.colouring])} ${link.isUp ? "" : "down"}`}
      data-port={portLabel(port)}
      onClick={click}
      onPointerEnter={() => look.onHover(link)}
    >
      <title>{`${port.name} to ${portLabel(farEnd(port))}, ${number(link.gbps)} Gb/s`}</title>
      <rect {...box(rect)} rx={2} />
      <Centred rect={rect} text={rect.w < 20 ? undefined : nameWithin(rect.w - 2, port.name)} />
    </g>
  );
}

/** Where GPUs have no rails, all of a server's links are each GPU's. */
function hasLinkDown({ ports, tier }: Device, rail?: number): boolean {
  return (
    tier === 0 && ports.some(({ link }) => !link.isUp && (rail === undefined || link.rail === rail))
  );
}

function GpuShape({ cell, place, look }: { cell: Cell; place: number; look: Look }): JSX.Element {
  const index = cell.gpus[place] as number;
  const label = `${cell.device.name}:${index}`;
  const rect = look.view.rect(gpuRect(cell, place));
  const colour = hue(look.colouring === "rail" ? look.gpuRails[index] : undefined);
  const isHit = hasLinkDown(cell.device, look.gpuRails[index]);
  const click = (event: Event): void => {
    event.stopPropagation();
    look.onGpu(label, cell.device);
  };
  return (
    <g
      class={`gpu ${colour} ${isHit ? "nic-down" : ""} ${look.marked.has(label) ? "marked" : ""}`}
      data-gpu={label}
      onClick={click}
    >
      <title>{`GPU ${label}${isHit ? ", with a link down" : ""}`}</title>
      <rect {...box(rect)} rx={2} />
      {rect.h >= 13 && <Centred rect={rect} text={fitting(rect.w, `GPU ${index}`, `${index}`)} />}
    </g>
  );
}

export function CellShape({ cell, look }: { cell: Cell; look: Look }): JSX.Element {
  const { device } = cell;
  const { k } = look.view;
  const rect = look.view.rect(cell);
  const isHost = device.tier === 0 || cell.gpus.length > 0;
  const hasPorts = showsPorts(cell, look.view);
  const head = isHost ? (hasPorts ? 11 : 19) * k : hasPorts ? 8 * k : rect.h;
  const state = device.is_down && whyDown(device.name, look.failed);
  const classes = [
    isHost ? "host" : `switch ${hue(device[look.colouring])}`,
    state ? (state === "failed" ? "down" : "cut-off") : "",
    look.marked.has(device.name) ? "marked" : "",
  ];
  return (
    <g
      class={`device ${classes.join(" ")}`}
      data-device={device.name}
      onClick={() => look.onDevice(device)}
      onPointerEnter={() => look.onHover(device)}
      onPointerLeave={() => look.onHover()}
    >
      <title>{`${device.name}${state ? `, ${state}` : ""}`}</title>
      <rect class="body" {...box(rect)} rx={3} />
      <Centred rect={{ ...rect, h: head }} text={nameWithin(rect.w - 4, device.name)} />
      {cell.gpus.map((_, place) => (
        <GpuShape key={place} cell={cell} place={place} look={look} />
      ))}
      {hasPorts &&
        device.ports.map((port) => <PortShape key={port} cell={cell} port={port} look={look} />)}
      {state === "failed" && <path class="cross" d={`M${rect.x},${rect.y}l${rect.w},${rect.h}`} />}
    </g>
  );
}

function FrameContents({ frame, look }: { frame: Frame; look: Look }): JSX.Element {
  const { x, y, w, h } = look.view.rect(frame);
  const all = [...(frame.contents ?? [])].sort((a, b) => b.tier - a.tier);
  const inset = Math.min(8, w / 12);
  const top = h > 30 ? Math.min(24, h * 0.4) : inset;
  const room = h - top - inset + 2;
  // Where not all can be read, the upper tiers give way.
  const rows = all.slice(-Math.max(1, Math.floor(room / (LINE + 3))));
  const pitch = Math.min(40, room / rows.length);
  const colours = Math.min(look.colours, 2 * SERIES_COLOURS);
  return (
    <g>
      {rows.map(({ role, count, tier, failed }, index) => {
        const rect = { x: x + inset, y: y + top + index * pitch, w: w - 2 * inset, h: pitch - 2 };
        if (index === rows.length - 1) rect.h = y + h - inset - rect.y;
        const text = countedRole(count, role);
        const strip = Math.max(2, Math.min(5, rect.h - LINE));
        const each = rect.w / colours;
        return (
          <g key={role} class={failed > 0 ? "contents damaged" : "contents"}>
            <rect {...box(rect)} rx={2} />
            {tier === 1 &&
              colours > 1 &&
              Array.from({ length: colours }, (_, label) => (
                <rect
                  key={label}
                  class={`strip ${hue(label)}`}
                  {...box({
                    x: rect.x + label * each,
                    y: rect.y + rect.h - strip,
                    w: each,
                    h: strip,
                  })}
                />
              ))}
            {rect.h >= LINE && (
              <Centred
                rect={{ ...rect, h: rect.h - (tier === 1 ? strip : 0) }}
                text={fitting(rect.w, failed ? `${text}, ${failed} down` : text, number(count))}
              />
            )}
          </g>
        );
      })}
    </g>
  );
}

interface FrameProps {
  frame: Frame;
  look: Look;
  /** Given for a frame that is closed. */
  onOpen?: () => void;
}

export function FrameShape({ frame, look, onOpen }: FrameProps): JSX.Element {
  const rect = look.view.rect(frame);
  const head = onOpen ? (rect.h > 30 ? Math.min(24, rect.h * 0.4) : 0) : 24 * look.view.k;
  const roles = frame.contents?.map(({ count, role }) => countedRole(count, role)) ?? [];
  const damage = frame.linksDown ? [`${counted(frame.linksDown, "link")} down`] : [];
  return (
    <g
      class={`frame ${onOpen ? "closed" : ""} ${frame.linksDown && onOpen ? "damaged" : ""}`}
      data-frame={frame.title}
      onClick={onOpen}
    >
      <title>{[frame.title, ...roles, ...damage].join(", ")}</title>
      <rect class="body" {...box(rect)} rx={5} />
      {head >= 11 && (
        <text x={rect.x + 6} y={onOpen ? rect.y + head / 2 + 1 : rect.y + rect.h - head / 2}>
          {fitting(rect.w - 8, frame.title, `${frame.title.split("–")[0]}…`) ??
            nameWithin(rect.w - 8, frame.title)}
        </text>
      )}
      {onOpen && <FrameContents frame={frame} look={look} />}
    </g>
  );
}

export function BarShape({ bar, view }: { bar: Bar; view: Viewport }): JSX.Element {
  const rect = view.rect(bar);
  const left = Math.max(rect.x, 0);
  const visible = { ...rect, x: left, w: Math.min(rect.x + rect.w, view.width) - left };
  return (
    <g class={`bar ${bar.isDevices ? "devices" : ""} ${bar.isDamaged ? "damaged" : ""}`}>
      <title>{bar.label}</title>
      <rect {...box(rect)} rx={Math.min(4, rect.h / 2)} />
      <Centred rect={visible} text={fitting(visible.w, bar.label)} />
    </g>
  );
}

export function TrunkShape({ trunk, look }: { trunk: Trunk; look: Look }): JSX.Element {
  const [first, ...rest] = trunk.points.map((point) => look.view.point(point));
  const d = `M${first}${trunk.isCurved ? "Q" : "L"}${rest.join(" ")}`;
  return <path class={`trunk ${hue(trunk.like?.[look.colouring])}`} d={d} />;
}

function wireEnd(scene: Scene, view: Viewport, port: Port, towards: Rect): Point {
  const cell = scene.cells.get(port.device);
  if (!cell) {
    const bar = scene.hiddenIn.get(port.device) as Rect;
    return [middleX(towards), bar.y + bar.h];
  }
  const own = portRect(cell, port);
  if (showsPorts(cell, view)) return [middleX(own), own.y + own.h / 2];
  if (port.device.tier === 0) return [middleX(own), cell.y];
  return [middleX(cell), towards.y > cell.y ? cell.y + cell.h : cell.y];
}

function wirePath(scene: Scene, view: Viewport, link: Link): string | undefined {
  const [a, b] = link.ends.map(
    ({ device }) => scene.cells.get(device) ?? scene.hiddenIn.get(device),
  );
  if (!a || !b) return undefined;
  if (a.y === b.y && Math.abs(middleX(a) - middleX(b)) - a.w < scene.besideWithin) {
    const [left, right] = a.x < b.x ? [a, b] : [b, a];
    return `M${view.point([left.x + left.w, a.y + a.h / 2])}L${view.point([right.x, a.y + a.h / 2])}`;
  }
  const [x1, y1] = view.point(wireEnd(scene, view, link.ends[0], b));
  const [x2, y2] = view.point(wireEnd(scene, view, link.ends[1], a));
  if (a.y === b.y) {
    const rise = Math.min(56 * view.k, 8 * view.k + Math.abs(x2 - x1) / 4.5);
    return `M${x1},${y1}Q${(x1 + x2) / 2},${Math.min(y1, y2) - rise} ${x2},${y2}`;
  }
  const middle = (y1 + y2) / 2;
  return `M${x1},${y1}C${x1},${middle} ${x2},${middle} ${x2},${y2}`;
}

interface WireProps {
  scene: Scene;
  link: Link;
  look: Look;
  emphasis: "plain" | "near" | "path";
}

export function WireShape({ scene, link, look, emphasis }: WireProps): JSX.Element | null {
  const d = wirePath(scene, look.view, link);
  const [a, b] = link.ends;
  return d === undefined ? null : (
    <g
      class={`wire ${emphasis} ${hue(link[look.colouring])} ${link.isUp ? "" : "down"}`}
      data-link={portLabel(a)}
      onClick={() => look.onLink(link, a.device)}
    >
      <title>{`${portLabel(a)} to ${portLabel(b)}, ${number(link.gbps)} Gb/s`}</title>
      <path class="reach" d={d} />
      <path class="line" d={d} />
    </g>
  );
}
