// Joins a path from the pieces of src/front/page/fabric_ways.cpp.
import type { Summary } from "../data";
import type { Query, Source } from "../source";
import type { Archive } from "./archive";
import { type Hop, type Outline, type Route, SCALE_UP, type Section, type Trace } from "./data";

type Step = [
  leftSwitch: [name: string, ns: number] | null,
  cable: [from: string, to: string, ns: number, gbps: number, metres: number] | null,
];

interface Way {
  steps: number[];
  next_hops: number[];
  sids?: string[];
  srv6?: [destination: string, segmentsLeft: number, behavior: string][];
}

interface Ways {
  why_none?: string;
  /** The two servers that `ends` were traced between. */
  from: string;
  to: string;
  ends: Route[];
  end_ports: ([out: number, into: number, pair: number] | null)[];
  server_classes: number[];
  classes: number;
  port_pairs: number;
  way_of: (number | null)[];
  is_exact: boolean;
  ways: Way[];
  server_links: [up: number, down: number][][];
  steps: Step[];
}

interface Gpu {
  server: number;
  serverName: string;
  index: number;
  rank: number;
  label: string;
}

function heldServers(archive: Archive): Map<number, string> {
  const names = new Map<number, string>();
  for (let index = 0; ; ++index) {
    const section = archive<Section>("section", "backend", String(index));
    if (!section) return names;
    for (const { server, name } of section.devices) {
      if (server !== undefined) names.set(server, name);
    }
  }
}

/** A rank, a server or `server:gpu`, as `trace` takes them. Undefined for a rank that is not held. */
function findGpu(
  text: string,
  servers: Map<number, string>,
  gpus: number,
  serverCount: number,
): Gpu | undefined {
  const named = (name: string): number | undefined =>
    [...servers].find(([, own]) => own === name)?.[0];
  const [, name = "", place] = /^(.*):(\d+)$/.exec(text) ?? [];
  let [server, index] = [named(text), 0];
  if (server === undefined && /^\d+$/.test(text)) {
    [server, index] = [Math.floor(Number(text) / gpus), Number(text) % gpus];
  } else if (server === undefined) {
    [server, index] = [named(name), Number(place)];
  }
  const noSuchGpu = (why: string): Error => new Error(`There is no GPU '${text}': ${why}.`);
  if (server === undefined && servers.size < serverCount) {
    throw new Error(
      `This report does not hold '${text}', or there is no such GPU. railfab trace and railfab serve know them all.`,
    );
  }
  if (server === undefined) throw noSuchGpu(`write a rank, or a name such as ${servers.get(0)}:0`);
  if (server >= serverCount) throw noSuchGpu(`the ranks are 0 to ${serverCount * gpus - 1}`);
  if (index >= gpus) throw noSuchGpu(`a server's GPUs are 0 to ${gpus - 1}`);
  const serverName = servers.get(server);
  if (serverName === undefined) return undefined;
  return {
    server,
    serverName,
    index,
    rank: server * gpus + index,
    label: `${serverName}:${index}`,
  };
}

function hopsOfStep([left, cable]: Step, nextHops?: number, sid?: Hop["srv6"]): Hop[] {
  const hops: Hop[] = [];
  if (left) {
    const [from, latency_ns] = left;
    hops.push({ kind: "switch", from, to: null, latency_ns, next_hops: nextHops, srv6: sid });
  }
  if (cable) {
    const [from, to, latency_ns, speed_gbps, length_m] = cable;
    hops.push({ kind: "cable", from, to, latency_ns, speed_gbps, length_m });
  }
  return hops;
}

function hopsBetweenNics(ways: Ways, way: Way, up: number, down: number): Hop[] {
  const nextHops = [0, ...way.next_hops, 1];
  return [up, ...way.steps, down].flatMap((step, place) => {
    const sid = way.srv6?.[place - 1];
    return hopsOfStep(
      ways.steps[step] as Step,
      nextHops[place],
      sid && { destination: sid[0], segments_left: sid[1], behavior: sid[2] },
    );
  });
}

function movedTo(hops: Hop[], sample: string, server: string): Hop[] {
  const move = (name: string): string => server + name.slice(sample.length);
  return hops.map((hop) => ({ ...hop, from: move(hop.from), to: hop.to && move(hop.to) }));
}

function joinRoute(ways: Ways, from: Gpu, to: Gpu, gpus: number): Route | undefined {
  const ends = ways.ends[from.index * gpus + to.index] as Route;
  const ports = ways.end_ports[from.index * gpus + to.index];
  const [a, b] = [ways.server_classes[from.server], ways.server_classes[to.server]];
  if (!ports || a === undefined || b === undefined) return undefined;
  const [out, into, pair] = ports;
  const way = ways.ways[ways.way_of[(a * ways.classes + b) * ways.port_pairs + pair] ?? -1];
  const up = ways.server_links[from.server]?.[out]?.[0];
  const down = ways.server_links[to.server]?.[into]?.[1];
  if (!way || up === undefined || down === undefined) return undefined;

  const middle = ends.hops.findIndex(({ kind }) => kind === "nic") + 1;
  const hops = [
    ...movedTo(ends.hops.slice(0, middle), ways.from, from.serverName),
    ...hopsBetweenNics(ways, way, up, down),
    ...movedTo(ends.hops.slice(middle), ways.to, to.serverName),
  ];
  return {
    ...ends,
    hops,
    latency_ns: hops.reduce((sum, hop) => sum + hop.latency_ns, 0),
    sids: way.sids ?? [],
    // A note that names a NIC is about the sample's servers.
    notes: ends.notes.filter((note) => !note.includes(`${ways.from}:`)),
    is_one_of_several: !ways.is_exact && way.next_hops.some((count) => count !== 1),
  };
}

/** Undefined where the report lacks a piece. Throws what is wrong with the query. */
export async function joinTrace(
  source: Source,
  archive: Archive,
  query: Query,
): Promise<Trace | undefined> {
  const outline = (await source.part<Outline>("fabric")) as Outline;
  const gpus = outline.gpu_rails.length;
  const servers = heldServers(archive);
  const { design } = (await source.part<Summary>("summary")) as Summary;
  const [from, to] = [query.from, query.to].map((text = "") =>
    findGpu(text, servers, gpus, design.servers),
  );
  if (!from || !to) return undefined;
  if (from.rank === to.rank) throw new Error(`both ends are '${to.label}'`);

  const routes: Route[] = [];
  const scaleUpDomain = (gpu: Gpu): number => Math.floor(gpu.rank / outline.scale_up.gpus);
  const scaleUp = archive<Route>("scale_up_way");
  if (scaleUp && scaleUpDomain(from) === scaleUpDomain(to)) {
    const hops = scaleUp.hops.map((hop) => ({ ...hop, from: from.label, to: to.label }));
    routes.push({ ...scaleUp, domain: SCALE_UP, hops });
  }
  const ownDomains = routes.length > 0 ? 0 : 1;
  for (const { name, network } of outline.domains.slice(
    0,
    from.server === to.server ? ownDomains : undefined,
  )) {
    const forced = query.lb && name === "backend" ? [query.lb] : [];
    const ways = archive<Ways>(name === network ? "ways" : "guest_ways", network, ...forced);
    const route = ways && !ways.why_none && joinRoute(ways, from, to, gpus);
    if (route) routes.push({ ...route, domain: name });
  }
  return { from: from.label, to: to.label, routes };
}
