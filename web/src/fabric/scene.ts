// Where everything stands, in units that are pixels at a zoom of 1.
import { counted, number } from "../format";
import type { RoleCount } from "./data";
import { type Device, groupBy, type Link, type Port } from "./graph";

export interface Rect {
  x: number;
  y: number;
  w: number;
  h: number;
}
export type Point = [x: number, y: number];

export interface Cell extends Rect {
  device: Device;
  /** Their places in the server. */
  gpus: number[];
}

/** A group. Zoomed out, one that has `contents` shows those in place of its devices. */
export interface Frame extends Rect {
  title: string;
  contents?: RoleCount[];
  linksDown?: number;
  /** In the overview, the section that it opens. */
  section?: number;
}

/** Stands for many links, or for many devices. */
export interface Bar extends Rect {
  label: string;
  isDevices?: boolean;
  isDamaged?: boolean;
}

/** A line that belongs to a group of links, and has the colour of `like`. */
export interface Trunk {
  points: Point[];
  like?: { rail?: number; plane?: number };
  /** With three points: the middle one bends it. */
  isCurved?: boolean;
}

export class Scene {
  width = 0;
  height = 0;
  /** Devices in a row that are less far apart get a straight wire, and others an arc. */
  besideWithin = 0;
  readonly cells = new Map<Device, Cell>();
  /** Of devices that are too many to draw. */
  readonly hiddenIn = new Map<Device, Rect>();
  readonly frames: Frame[] = [];
  readonly bars: Bar[] = [];
  readonly trunks: Trunk[] = [];
  /** The links that are few enough to be always drawn. */
  readonly wires: Link[] = [];
}

/** Something of known size that has yet to be put somewhere. */
export interface Block {
  w: number;
  h: number;
  place(scene: Scene, x: number, y: number): void;
}

export const GAP = 8;
export const PAD = 10;
export const TITLE_HEIGHT = 24;
export const SWITCH_HEIGHT = 30;
const GPU_PITCH = 15;
const GPUS_IN_A_ROW = 8;
const HOST_HEAD = 19;
const CELL_INSET = 3;

/** Of a row of switches. A wide one is seen from further away. */
export function heightAcross(width: number): number {
  return Math.max(SWITCH_HEIGHT, width / 45);
}

export function sceneOf(block: Block): Scene {
  const scene = new Scene();
  [scene.width, scene.height] = [block.w, block.h];
  block.place(scene, 0, 0);
  return scene;
}

export function spacer(h: number): Block {
  return { w: 0, h, place: () => undefined };
}

/** One above the other, centred. */
export function stack(blocks: Block[]): Block {
  const w = Math.max(0, ...blocks.map((block) => block.w));
  return {
    w,
    h: blocks.reduce((sum, block) => sum + block.h, 0),
    place(scene, x, y) {
      for (const block of blocks) {
        block.place(scene, x + (w - block.w) / 2, y);
        y += block.h;
      }
    },
  };
}

export interface Grid extends Block {
  /** Where each block stands, once placed. */
  spots: Rect[];
  rows: number;
}

/** A single row packs its blocks; several rows align them in equal columns. */
export function grid(blocks: Block[], columns: number, gapX = GAP, gapY = GAP): Grid {
  const widest = Math.max(0, ...blocks.map((block) => block.w));
  const tallest = Math.max(0, ...blocks.map((block) => block.h));
  const rows = Math.ceil(blocks.length / columns);
  const pitch = (block: Block): number => (rows > 1 ? widest : block.w) + gapX;
  const spots: Rect[] = [];
  return {
    w: blocks.slice(0, columns).reduce((sum, block) => sum + pitch(block), -gapX),
    h: Math.max(0, rows * (tallest + gapY) - gapY),
    spots,
    rows,
    place(scene, left, top) {
      let x = left;
      blocks.forEach((block, index) => {
        if (index % columns === 0) x = left;
        const y = top + Math.floor(index / columns) * (tallest + gapY);
        spots.push({ x, y, w: block.w, h: block.h });
        block.place(scene, x, y);
        x += pitch(block);
      });
    },
  };
}

/** As many columns as fit, with the rows about equally full. */
export function columnsFor(count: number, each: number, room: number): number {
  const most = Math.max(1, Math.floor((room + GAP) / (each + GAP)));
  return Math.max(1, Math.ceil(count / Math.ceil(count / most)));
}

/** Its title goes below, where no wire crosses it. */
export function framed(inner: Block, frame: Omit<Frame, keyof Rect>): Block {
  const [w, h] = [inner.w + 2 * PAD, inner.h + TITLE_HEIGHT + PAD];
  return {
    w,
    h,
    place(scene, x, y) {
      scene.frames.push({ ...frame, x, y, w, h });
      inner.place(scene, x + PAD, y + PAD);
    },
  };
}

export function cellBlock(device: Device, w: number, h: number, gpus: number[] = []): Block {
  return { w, h, place: (scene, x, y) => scene.cells.set(device, { device, gpus, x, y, w, h }) };
}

export function hostSize(gpus: number): { w: number; h: number } {
  return {
    w: Math.max(72, Math.min(gpus, GPUS_IN_A_ROW) * GPU_PITCH + 2 * CELL_INSET),
    h: HOST_HEAD + Math.ceil(gpus / GPUS_IN_A_ROW) * GPU_PITCH + 1,
  };
}

export function hostBlock(host: Device, gpus: number): Block {
  const { w, h } = hostSize(gpus);
  return cellBlock(host, w, h, host.server === undefined ? [] : [...Array(gpus).keys()]);
}

export function gpuRect(cell: Cell, place: number): Rect {
  const columns = Math.min(cell.gpus.length, GPUS_IN_A_ROW);
  const pitch = (cell.w - 2 * CELL_INSET) / columns;
  return {
    x: cell.x + CELL_INSET + (place % columns) * pitch + 1,
    y: cell.y + HOST_HEAD + Math.floor(place / columns) * GPU_PITCH,
    w: pitch - 2,
    h: GPU_PITCH - 2,
  };
}

/** A host's ports are one strip above its GPUs, and a switch's fill it below its name. */
export function portRect(cell: Cell, port: Port): Rect {
  const { ports } = cell.device;
  const isStrip = cell.device.tier === 0 || cell.gpus.length > 0;
  const [top, w, h] = isStrip
    ? [HOST_HEAD - 8, cell.w - 2 * CELL_INSET, 7]
    : [8, cell.w - 2 * CELL_INSET, cell.h - 8 - CELL_INSET];
  const rows = isStrip ? 1 : Math.max(1, Math.round(Math.sqrt((ports.length * h) / w)));
  const columns = Math.ceil(ports.length / rows);
  const place = ports.indexOf(port);
  const [pitchX, pitchY] = [w / columns, h / rows];
  const inset = Math.min(pitchX, pitchY) * 0.08;
  return {
    x: cell.x + CELL_INSET + (place % columns) * pitchX + inset,
    y: cell.y + top + Math.floor(place / columns) * pitchY + inset,
    w: pitchX - 2 * inset,
    h: pitchY - 2 * inset,
  };
}

export function middleX(rect: Rect): number {
  return rect.x + rect.w / 2;
}

export function countedRole(count: number, role: string): string {
  const plural = role === "leaf" ? "leaves" : role.endsWith("ch") ? `${role}es` : `${role}s`;
  const isNode = ["storage", "frontend", "management"].includes(role);
  return isNode ? counted(count, `${role} node`) : counted(count, role, plural);
}

export function rolesOf(devices: Device[]): RoleCount[] {
  return [...groupBy(devices, ({ role }) => role)].map(([role, own]) => ({
    role,
    tier: own[0]?.tier ?? 0,
    count: own.length,
    failed: own.filter((device) => device.is_down).length,
  }));
}

export function describeLinks(links: Link[]): string {
  return [...groupBy(links, ({ gbps }) => gbps)]
    .map(([gbps, own]) => `${number(own.length)} × ${number(gbps)} Gb/s`)
    .join(" + ");
}
