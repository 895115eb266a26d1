// The JSON of the fabric's parts, which src/front/page/fabric_parts.cpp names.

export interface RoleCount {
  tier: number;
  role: string;
  count: number;
  failed: number;
}

export interface SectionTotals {
  title: string | null;
  first: string;
  last: string;
  hosts: RoleCount[];
  switches: RoleCount[];
  links_down: number;
}

export interface Network {
  name: string;
  topology: string;
  technology: string;
  is_clos: boolean;
  /** Of a torus; otherwise empty. */
  shape: number[];
  rails: number;
  planes: number;
  sections: SectionTotals[];
  shared: RoleCount[];
}

export interface Domain {
  name: string;
  network: string;
}

export interface Outline {
  /** The rail of each of a server's GPUs. */
  gpu_rails: number[];
  scale_up: { gpus: number; is_mesh: boolean; bandwidth_GBps: number };
  domains: Domain[];
  networks: Network[];
}

export interface SectionDevice {
  /** A router inside a server has the server's name. */
  name: string;
  role: string;
  tier: number;
  slot: number;
  site?: number;
  zone?: number;
  pod?: number;
  group?: number;
  rail?: number;
  plane?: number;
  /** The number of the server that it is, or is inside. */
  server?: number;
  is_outside?: true;
  is_down?: true;
}

export type SectionLink = [
  a: number,
  b: number,
  aPort: string,
  bPort: string,
  aNumber: number,
  bNumber: number,
  gbps: number,
  rail: number | null,
  isUp: boolean,
];

export interface Section {
  network: string;
  index: number;
  devices: SectionDevice[];
  links: SectionLink[];
}

export type PortRow = [
  name: string,
  peer: string,
  peerPort: string,
  gbps: number,
  addresses: string[],
  sessions: number,
  isUp: boolean,
];

export interface DeviceDetails {
  name: string;
  role: string;
  is_down: boolean;
  model?: string | null;
  rack?: string;
  unit?: number;
  asn?: number;
  loopbacks?: string[];
  ports: PortRow[];
  sessions: { count: number; up: number };
  next_hops?: {
    groups: { first: string; leaves: number; next_hops: number; when_healthy: number }[];
    is_sample: boolean;
  };
  configs: { path: string; text: string }[];
  why_no_config?: string;
}

export interface RoutingTotals {
  network: string;
  links_down: number;
  sessions: number;
  sessions_up: number;
  routes: {
    count: number;
    narrowed: number;
    lost: number;
    fewest_next_hops: number | null;
    is_sample: boolean;
  };
}

/** As `railfab trace --json` gives it. */
export interface Hop {
  kind: string;
  from: string;
  to: string | null;
  latency_ns: number;
  speed_gbps?: number | null;
  length_m?: number | null;
  next_hops?: number | null;
  srv6?: { destination: string; segments_left: number; behavior: string } | null;
}

export interface Route {
  domain: string;
  latency_ns: number | null;
  hops: Hop[];
  sids: string[];
  notes: string[];
  /** Only offline: `trace` may take another path that is as short. */
  is_one_of_several?: boolean;
}

export interface Trace {
  from: string;
  to: string;
  routes: Route[];
}

export const SCALE_UP = "scale-up";
