// What joins one row of devices to what is below it. Links that are too many to follow by eye become
// lanes or a bar.
import { bundlesOf, type Device, farEnd, groupBy, type Link } from "./graph";
import {
  type Block,
  type Cell,
  describeLinks,
  GAP,
  type Grid,
  heightAcross,
  middleX,
  type Point,
  portRect,
  type Rect,
  type Scene,
  spacer,
  stack,
} from "./scene";

// The width that a wire needs for the eye to follow it.
const WIRE_PITCH = 14;
const MOST_LANES = 16;
const LANE_PITCH = 4;
const STUB = 12;

function cellsOf(scene: Scene, devices: Device[]): Cell[] {
  return devices.flatMap((device) => scene.cells.get(device) ?? []);
}

function joined(above: Block, gap: number, below: Block, draw: Block["place"]): Block {
  const whole = stack([above, spacer(gap), below]);
  return {
    ...whole,
    place(scene, x, y) {
      whole.place(scene, x, y);
      draw(scene, x, y + above.h);
    },
  };
}

export function areFewEnough(links: Link[], width: number): boolean {
  return bundlesOf(links).length * WIRE_PITCH <= Math.min(width, 1200);
}

export function byWires(above: Block, below: Block, links: Link[]): Block {
  const gap = Math.min(130, 30 + below.w / 16);
  return joined(above, gap, below, (scene) => {
    for (const bundle of bundlesOf(links)) {
      scene.wires.push(bundle.find(({ isUp }) => isUp) ?? (bundle[0] as Link));
    }
  });
}

/** A line over each row of `spots`, joined down the left side. */
function feedRows(scene: Scene, from: number, spots: Rect[]): void {
  const left = Math.min(...spots.map(({ x }) => x)) - GAP / 2;
  [...groupBy(spots, ({ y }) => y)].forEach(([y, row], index) => {
    const top = index === 0 ? from : y - STUB * 0.75;
    for (const spot of row) {
      scene.trunks.push({
        points: [
          [middleX(spot), top],
          [middleX(spot), y],
        ],
      });
    }
    if (index > 0) {
      const corners: Point[] = [
        [left + GAP, from - STUB / 2],
        [left, from - STUB / 2],
        [left, top],
        [middleX(row.at(-1) as Rect), top],
      ];
      scene.trunks.push({ points: corners });
    }
  });
}

interface BarJoint {
  above: Block;
  below: Block & Partial<Grid>;
  label: string;
  isDamaged?: boolean;
  /** Whether each row of `below` gets a line of its own. */
  feedsRows?: boolean;
}

export function byBar({ above, below, label, isDamaged, feedsRows }: BarJoint): Block {
  const w = Math.max(above.w, below.w);
  const h = 0.6 * heightAcross(w);
  return joined(above, h + 2 * STUB, below, (scene, x, y) => {
    scene.bars.push({ x, y: y + STUB, w, h, label, isDamaged });
    const whole = { x, y: y + h + 2 * STUB, w, h: 0 };
    const spots = below.spots ?? [whole];
    const firstRow = spots.filter((spot) => spot.y === spots[0]?.y);
    feedRows(scene, y + STUB + h, feedsRows ? spots : firstRow);
    for (const spot of (above as Partial<Grid>).spots ?? (above.h > 0 ? [{ ...whole, y }] : [])) {
      const points: Point[] = [
        [middleX(spot), spot.y + spot.h],
        [middleX(spot), y + STUB],
      ];
      scene.trunks.push({ points });
    }
  });
}

export function barOfLinks(links: Link[]): Pick<BarJoint, "label" | "isDamaged"> {
  return { label: describeLinks(links), isDamaged: links.some(({ isUp }) => !isUp) };
}

/** Whether every host is on every leaf, so that a line may run down a column of them. */
export function fitsLanes(leaves: Device[], hosts: Device[]): boolean {
  const leavesOf = (host: Device): number =>
    new Set(host.ports.map((port) => farEnd(port).device)).size;
  return leaves.length <= MOST_LANES && hosts.every((host) => leavesOf(host) === leaves.length);
}

/** A lane for each leaf, and from it a line down through each column of its NICs. */
export function byLanes(above: Block, below: Block, leaves: Device[], hosts: Device[]): Block {
  return joined(above, 2 * STUB + (leaves.length - 1) * LANE_PITCH, below, (scene, _, y) => {
    const laneY = (leaf: Device): number => y + STUB + leaves.indexOf(leaf) * LANE_PITCH;
    const taps = new Map<Device, number[]>();
    const tap = (leaf: Device, [x, end]: Point, like: Link | Device): void => {
      taps.set(leaf, [...(taps.get(leaf) ?? []), x]);
      const points: Point[] = [
        [x, laneY(leaf)],
        [x, end],
      ];
      scene.trunks.push({ points, like });
    };
    for (const cell of cellsOf(scene, leaves)) {
      tap(cell.device, [middleX(cell), cell.y + cell.h], cell.device);
    }
    for (const column of groupBy(cellsOf(scene, hosts), ({ x }) => x).values()) {
      for (const own of groupBy(column, ({ device }) => device.ports.length).values()) {
        const last = own.at(-1) as Cell;
        for (const port of last.device.ports) {
          tap(farEnd(port).device, [middleX(portRect(last, port)), last.y], port.link);
        }
      }
    }
    for (const [leaf, xs] of taps) {
      const points = [Math.min(...xs), Math.max(...xs)].map((x): Point => [x, laneY(leaf)]);
      scene.trunks.push({ points, like: leaf });
    }
  });
}

/** Groups in two rows, with a chord between each two that have links. */
export function withChords(groups: Grid, pairs: [number, number][]): Block {
  return {
    ...groups,
    place(scene, x, y) {
      groups.place(scene, x, y);
      const anchor = (spot: Rect): Point => [middleX(spot), spot.y === y ? y + spot.h : spot.y];
      for (const pair of pairs) {
        const [a, b] = pair.map((index) => anchor(groups.spots[index] as Rect)) as [Point, Point];
        const inward = (groups.spots[pair[0]]?.y === y ? 1 : -1) * Math.abs(a[0] - b[0]) * 0.1;
        const isSameRow = groups.spots[pair[0]]?.y === groups.spots[pair[1]]?.y;
        const bend: Point = [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2 + (isSameRow ? inward : 0)];
        scene.trunks.push({ points: [a, bend, b], isCurved: true });
      }
    },
  };
}
