// Lays out a Clos, a dragonfly or a custom fabric: groups within groups, each with its own switches
// above what they serve.
import { type Device, farEnd, type Graph, groupBy, type Link } from "./graph";
import {
  areFewEnough,
  barOfLinks,
  byBar,
  byLanes,
  byWires,
  fitsLanes,
  withChords,
} from "./layout-joints";
import {
  type Block,
  cellBlock,
  columnsFor,
  countedRole,
  framed,
  GAP,
  type Grid,
  grid,
  heightAcross,
  hostBlock,
  hostSize,
  PAD,
  rolesOf,
  spacer,
  stack,
} from "./scene";

const LEVELS = ["site", "zone", "pod", "group"] as const;
const SWITCH_WIDTH = { least: 26, most: 110 };
// A long name widens its switch, so that it can be read at half size.
const WIDTH_A_CHARACTER = 13;
const MOST_SWITCHES_OUTSIDE = 128;
const MOST_GROUPS_WITH_CHORDS = 12;
const MOST_ARCS = 40;
const ARC_ROOM = 30;
// Of the picture on a laptop's screen.
const ASPECT = 1.9;

type Places = Map<Device, (number | undefined)[]>;

export function firstLeafOf(host: Device): Device | undefined {
  return host.ports[0] && farEnd(host.ports[0]).device;
}

/** Numbers the sets of leaves that share hosts, for a fabric whose builder named no groups. */
function stripesOf(devices: Device[]): Map<Device, number> {
  const stripes = new Map<Device, number>();
  let count = 0;
  for (const start of devices.filter(({ tier }) => tier === 0)) {
    if (stripes.has(start)) continue;
    const members = new Set([start]);
    for (const device of members) {
      stripes.set(device, count);
      for (const peer of device.ports.map((port) => farEnd(port).device)) {
        if (peer.tier + device.tier === 1) members.add(peer);
      }
    }
    ++count;
  }
  return stripes;
}

function placesOf(devices: Device[]): Places {
  const hasGroups = devices.some(({ tier, group }) => tier === 1 && group !== undefined);
  const stripes = hasGroups ? undefined : stripesOf(devices);
  return new Map(
    devices.map((device) => {
      const labelled = device.tier === 0 ? (firstLeafOf(device) ?? device) : device;
      const labels = LEVELS.map((level) => labelled[level]);
      return [device, stripes ? [...labels.slice(0, -1), stripes.get(device)] : labels];
    }),
  );
}

/** Each link once, as seen from its upper or second end. */
function linksEndingAt(devices: Device[]): Link[] {
  return devices.flatMap(({ ports }) =>
    ports.filter((port) => port.link.ends[1] === port).map(({ link }) => link),
  );
}

const isSideways = ({ ends }: Link): boolean => ends[0].device.tier === ends[1].device.tier;

function switchRow(switches: Device[], room: number): Grid {
  const gap = GAP / 2;
  const columns = columnsFor(switches.length, SWITCH_WIDTH.least - gap, room);
  const most = Math.max(SWITCH_WIDTH.most, (switches[0]?.name.length ?? 0) * WIDTH_A_CHARACTER);
  const w = Math.min(most, Math.max(SWITCH_WIDTH.least, (room + gap) / columns - gap));
  const cells = switches.map((device) => cellBlock(device, w, heightAcross(room)));
  return grid(cells, columns, Math.max(gap, Math.min(w, room / columns - w)), gap);
}

/** Links within a row are arcs over it, if they are few. */
function withSideways(whole: Block, row: Device[]): Block {
  const members = new Set(row);
  const links = linksEndingAt(row).filter(({ ends }) => members.has(ends[0].device));
  if (links.length === 0) return whole;
  if (links.length > MOST_ARCS) {
    return byBar({ above: spacer(0), below: whole, ...barOfLinks(links) });
  }
  return stack([{ ...spacer(ARC_ROOM), place: (scene) => scene.wires.push(...links) }, whole]);
}

class TierLayout {
  private readonly places: Places;

  constructor(
    devices: Device[],
    private readonly gpus: number,
    private readonly groupWord: string,
  ) {
    this.places = placesOf(devices);
  }

  /** `devices` agree in their labels before `level`. */
  group(devices: Device[], level: number, room: number): Block {
    if (level === LEVELS.length) return this.innermost(devices, room);
    const byLabel = groupBy(devices, (device) => this.places.get(device)?.[level]);
    const own = byLabel.get(undefined) ?? [];
    byLabel.delete(undefined);
    if (byLabel.size <= 1 && (level < LEVELS.length - 1 || byLabel.size === 0)) {
      return this.group(devices, level + 1, room);
    }
    const children = this.children([...byLabel], level, room);
    const isOneRow = children.rows === 1;
    const below = own.length > 0 ? children : this.joinSideways(children, [...byLabel.values()]);
    return this.underSwitches(own, below, isOneRow, room);
  }

  private children(groups: [number | undefined, Device[]][], level: number, room: number): Grid {
    const members = groups.map(([, devices]) => devices);
    const leaves = Math.max(...members.map((own) => own.filter(({ tier }) => tier === 1).length));
    const narrowest =
      Math.max(hostSize(this.gpus).w, Math.min(leaves, 8) * (SWITCH_WIDTH.least + GAP / 2)) +
      2 * PAD;
    const hasChords = this.chordsOf(members).length > 0;
    const columns = hasChords
      ? Math.ceil(groups.length / 2)
      : columnsFor(groups.length, narrowest, room * 1.25);
    const word = level === LEVELS.length - 1 ? this.groupWord : LEVELS[level];
    const blocks = groups.map(([label, devices]) => {
      const inner = this.group(devices, level + 1, Math.max(narrowest, room / columns) - 2 * PAD);
      const isInnermost = level === LEVELS.length - 1;
      return framed(inner, {
        title: `${word} ${label}`,
        contents: isInnermost ? rolesOf(devices) : undefined,
        linksDown: linksEndingAt(devices).filter(({ isUp }) => !isUp).length,
      });
    });
    return grid(blocks, columns, GAP, hasChords ? 60 + columns * 24 : 2.5 * GAP);
  }

  private linksAcross(groups: Device[][]): { link: Link; pair: [number, number] }[] {
    const groupOf = new Map(groups.flatMap((own, index) => own.map((one) => [one, index])));
    return linksEndingAt(groups.flat()).flatMap((link) => {
      const [a, b] = link.ends.map(({ device }) => groupOf.get(device));
      if (!isSideways(link) || a === undefined || b === undefined || a === b) return [];
      return [{ link, pair: [Math.min(a, b), Math.max(a, b)] as [number, number] }];
    });
  }

  private chordsOf(groups: Device[][]): [number, number][] {
    if (groups.length > MOST_GROUPS_WITH_CHORDS) return [];
    return [...new Map(this.linksAcross(groups).map(({ pair }) => [pair.join(), pair])).values()];
  }

  private joinSideways(children: Grid, groups: Device[][]): Block {
    const chords = this.chordsOf(groups);
    if (chords.length > 0) return withChords(children, chords);
    const links = this.linksAcross(groups).map(({ link }) => link);
    if (links.length === 0) return children;
    return byBar({ above: spacer(0), below: children, feedsRows: true, ...barOfLinks(links) });
  }

  private underSwitches(switches: Device[], base: Block, isOneRow: boolean, room: number): Block {
    const tiers = [...groupBy(switches, ({ tier }) => tier)].sort(([a], [b]) => a - b);
    let whole = base;
    for (const [, row] of tiers) {
      const above = switchRow(row, Math.max(whole.w, Math.min(room, row.length * 60)));
      const links = linksEndingAt(row).filter((link) => !isSideways(link));
      const joined =
        isOneRow && above.rows === 1 && areFewEnough(links, whole.w)
          ? byWires(above, whole, links)
          : byBar({ above, below: whole, feedsRows: whole === base, ...barOfLinks(links) });
      whole = withSideways(joined, row);
      isOneRow = above.rows === 1;
    }
    return whole;
  }

  private innermost(devices: Device[], room: number): Block {
    const hosts = devices.filter(({ tier }) => tier === 0);
    const leaves = devices.filter(({ tier }) => tier === 1);
    const columns = columnsFor(hosts.length, hostSize(this.gpus).w, room);
    const blocks = hosts.map((host) => hostBlock(host, this.gpus));
    const below = grid(blocks, columns);
    const above = switchRow(leaves, Math.max(below.w, Math.min(room, leaves.length * 60)));
    const links = linksEndingAt(leaves).filter((link) => !isSideways(link));
    let whole: Block;
    if (hosts.length === 0) whole = above;
    else if (fitsLanes(leaves, hosts)) whole = byLanes(above, below, leaves, hosts);
    else if (below.rows === 1 && areFewEnough(links, below.w)) whole = byWires(above, below, links);
    else whole = byBar({ above, below, ...barOfLinks(links) });
    const upper = devices.filter(({ tier }) => tier > 1);
    return this.underSwitches(upper, withSideways(whole, leaves), above.rows === 1, room);
  }
}

/** Puts one bar for all of `hidden` over the rest. */
export function underHidden(hidden: Device[], rest: Block): Block {
  if (hidden.length === 0) return rest;
  const counts = rolesOf(hidden).map(({ count, role }) => countedRole(count, role));
  const above: Block = {
    w: rest.w,
    h: heightAcross(rest.w),
    place(scene, x, y) {
      const rect = { x, y, w: rest.w, h: above.h };
      scene.bars.push({ ...rect, label: `${counts.join(", ")} elsewhere`, isDevices: true });
      for (const device of hidden) scene.hiddenIn.set(device, rect);
    },
  };
  const links = hidden.flatMap(({ ports }) => ports.map(({ link }) => link));
  return byBar({ above, below: { ...rest, spots: undefined }, ...barOfLinks(links) });
}

/** About twice as wide as high, and no narrower than the page. */
export function roomFor(hosts: number, gpus: number): number {
  const { w, h } = hostSize(gpus);
  return Math.max(1080, Math.sqrt(hosts * (w + GAP) * (h + GAP) * 2.4));
}

export function layOutTiers({ devices }: Graph, gpus: number, isClos: boolean): Block {
  const foreign = devices.filter(
    ({ is_outside, ports }) => is_outside && ports.every((port) => farEnd(port).device.tier > 0),
  );
  const hidden = new Set(isClos && foreign.length <= MOST_SWITCHES_OUTSIDE ? [] : foreign);
  const shown = devices.filter((device) => !hidden.has(device));
  const hosts = shown.filter(({ tier }) => tier === 0).length;
  const layout = new TierLayout(shown, gpus, isClos ? "stripe" : "group");
  // Columns come whole, so the room that fills the picture best is found by trying.
  const [best] = [1, 1.2, 1.45, 1.75]
    .map((stretch) => layout.group(shown, 0, stretch * roomFor(hosts, gpus)))
    .sort((a, b) => Math.max(a.w, a.h * ASPECT) - Math.max(b.w, b.h * ASPECT));
  return underHidden([...hidden], best as Block);
}
