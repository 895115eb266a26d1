// The layouts of a torus, of the scale-up domains, and of a large network's sections.
import { counted, number } from "../format";
import type { Network, Outline, SectionTotals } from "./data";
import { type Device, type Graph, groupBy } from "./graph";
import { byBar } from "./layout-joints";
import { firstLeafOf, roomFor, underHidden } from "./layout-tiers";
import {
  type Block,
  cellBlock,
  columnsFor,
  countedRole,
  framed,
  GAP,
  grid,
  heightAcross,
  hostBlock,
  hostSize,
  rolesOf,
  spacer,
  stack,
  SWITCH_HEIGHT,
} from "./scene";

const TORUS_GAP = 18;

function gridThatFits(blocks: Block[], room: number, gapY = GAP): ReturnType<typeof grid> {
  const widest = Math.max(...blocks.map(({ w }) => w));
  return grid(blocks, columnsFor(blocks.length, widest, room), GAP, gapY);
}

function torusNode(node: Device, hosts: Device[], gpus: number): Block {
  if (node.server !== undefined) {
    const { w, h } = hostSize(1);
    return cellBlock(node, w - 16, h, [node.slot % gpus]);
  }
  const below = hosts.map((host) => hostBlock(host, gpus));
  const columns = Math.ceil(Math.sqrt(hosts.length / 3));
  return stack([
    cellBlock(node, hostSize(gpus).w, SWITCH_HEIGHT),
    spacer(2),
    hosts.length > 0 ? grid(below, columns, 2, 2) : spacer(0),
  ]);
}

/** A frame for each layer. Only the links between neighbours in a layer are always drawn. */
export function layOutTorus({ devices, links }: Graph, gpus: number, shape: number[]): Block {
  const [across = 1, down = 1] = shape;
  const nodes = devices.filter(({ tier, is_outside }) => tier === 1 && !is_outside);
  const hostsOf = groupBy(
    devices.filter(({ tier }) => tier === 0),
    firstLeafOf,
  );
  const layerOf = ({ slot }: Device): number => Math.floor(slot / (across * down));
  const layers = [...groupBy(nodes, layerOf)].map(([layer, own]) => {
    const blocks = own.map((node) => torusNode(node, hostsOf.get(node) ?? [], gpus));
    const lead = Array.from({ length: (own[0]?.slot ?? 0) % across }, () => spacer(0));
    return framed(grid([...lead, ...blocks], across, TORUS_GAP, TORUS_GAP), {
      title: shape.length > 2 ? `z = ${layer}` : "torus",
      contents: own.length < nodes.length ? rolesOf(own) : undefined,
    });
  });
  const wires = links.filter(({ ends: [{ device: a }, { device: b }] }) => {
    const isInOneRow = Math.floor(a.slot / across) === Math.floor(b.slot / across);
    const areNeighbours = Math.abs(a.slot - b.slot) === (isInOneRow ? 1 : across);
    const areShown = !a.is_outside && !b.is_outside;
    return a.tier === 1 && areShown && layerOf(a) === layerOf(b) && areNeighbours;
  });
  const area = layers.reduce((sum, { w, h }) => sum + w * h, 0);
  const whole = gridThatFits(layers, Math.max(1100, Math.sqrt(area * 4)));
  return underHidden(
    devices.filter(({ is_outside }) => is_outside),
    {
      ...whole,
      place(scene, x, y) {
        whole.place(scene, x, y);
        scene.wires.push(...wires);
        scene.besideWithin = 1.5 * TORUS_GAP;
      },
    },
  );
}

export function layOutScaleUp({ devices }: Graph, { gpu_rails, scale_up }: Outline): Block {
  const gpus = gpu_rails.length;
  const servers = devices.filter(({ tier, server }) => tier === 0 && server !== undefined);
  const domains = groupBy(servers, ({ server = 0 }) => Math.floor((server * gpus) / scale_up.gpus));
  const perServer = Math.ceil(gpus / scale_up.gpus);
  const blocks = [...domains].map(([domain, own]) => {
    const below = grid(
      own.map((server) => hostBlock(server, gpus)),
      Math.ceil(Math.sqrt(own.length / 2)),
    );
    const label = scale_up.is_mesh ? "full mesh" : "switched";
    return framed(byBar({ above: spacer(-12), below, label }), {
      title: perServer > 1 ? `domains ${domain}–${domain + perServer - 1}` : `domain ${domain}`,
      contents: rolesOf(own),
    });
  });
  return gridThatFits(blocks, roomFor(servers.length * 2, gpus));
}

export function sectionTitle({ title, first, last }: SectionTotals): string {
  return title ?? `${first}–${last}`;
}

export function layOutSections({ sections, shared }: Network, showsShared: boolean): Block {
  const card = sections.length > 16 ? { w: 110, h: 62 } : { w: 240, h: 130 };
  const blocks = sections.map((totals, section) =>
    framed(
      { ...card, place: () => undefined },
      {
        title: sectionTitle(totals),
        contents: [...totals.hosts, ...totals.switches],
        linksDown: totals.links_down,
        section,
      },
    ),
  );
  const room = Math.max(1100, Math.sqrt(sections.length * (card.w + 28) * (card.h + 54) * 2.6));
  const whole = gridThatFits(blocks, room, 2.5 * GAP);
  if (!showsShared) return whole;
  const { w } = whole;
  const label = `links between ${counted(sections.length, "section")}`;
  const rows = shared.map(({ count, role, failed }): Block => {
    const text = countedRole(count, role) + (failed > 0 ? `, ${number(failed)} down` : "");
    const h = heightAcross(w);
    return stack([
      spacer(GAP),
      {
        w,
        h,
        place: (scene, x, y) =>
          scene.bars.push({ x, y, w, h, label: text, isDevices: true, isDamaged: failed > 0 }),
      },
    ]);
  });
  return byBar({ above: stack(rows.reverse()), below: whole, label, feedsRows: true });
}
