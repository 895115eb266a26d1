// A section's devices and links, joined up for drawing.
import type { Section, SectionDevice } from "./data";

export interface Device extends SectionDevice {
  /** In the order of its ports. */
  ports: Port[];
}

export interface Port {
  device: Device;
  name: string;
  number: number;
  link: Link;
}

export interface Link {
  /** The lower first. */
  ends: [Port, Port];
  gbps: number;
  rail?: number;
  plane?: number;
  isUp: boolean;
}

export interface Graph {
  devices: Device[];
  links: Link[];
  /** By `device:port` of either end. */
  linkAt: Map<string, Link>;
}

export function portLabel(port: Port): string {
  return `${port.device.name}:${port.name}`;
}

export function farEnd(port: Port): Port {
  const [a, b] = port.link.ends;
  return port === a ? b : a;
}

export function graphOf(section: Section): Graph {
  const devices = section.devices.map((device): Device => ({ ...device, ports: [] }));
  const linkAt = new Map<string, Link>();
  const links = section.links.map(([a, b, aPort, bPort, aNumber, bNumber, gbps, rail, isUp]) => {
    const [lower, upper] = [devices[a], devices[b]] as [Device, Device];
    const link = { gbps, isUp, rail: rail ?? undefined, plane: upper.plane ?? lower.plane } as Link;
    link.ends = [
      { device: lower, name: aPort, number: aNumber, link },
      { device: upper, name: bPort, number: bNumber, link },
    ];
    for (const end of link.ends) {
      end.device.ports.push(end);
      linkAt.set(portLabel(end), link);
    }
    return link;
  });
  for (const { ports } of devices) ports.sort((a, b) => a.number - b.number);
  return { devices, links, linkAt };
}

export function groupBy<T, Key>(items: readonly T[], keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The links between each two devices. */
export function bundlesOf(links: readonly Link[]): Link[][] {
  const byLower = groupBy(links, ({ ends }) => ends[0].device);
  return [...byLower.values()].flatMap((own) => [
    ...groupBy(own, ({ ends }) => ends[1].device).values(),
  ]);
}
