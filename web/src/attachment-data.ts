// The part `attachments`: what other commands and the real cluster add to the page.
import type { Prediction } from "./data";
import type { Source } from "./source";
import { type PartState, usePart } from "./use-part";

export interface MeasuredRun {
  line: number;
  /** These two are null where the log does not tell. */
  collective: string | null;
  ranks: number | null;
  has_failed: boolean;
  rows: { size_bytes: number; busbw_GBps: number }[];
  /** Of the same job on this design, or why there is none. */
  prediction?: Prediction;
  obstacle?: string;
  /** Where the log and the design differ. */
  cautions?: string[];
}

export interface PortName {
  device: string;
  port: string;
}

export interface Counters {
  drops: number;
  ecn_marks: number;
  pfc_pauses: number;
  deepest_queue_bytes: number;
}

export interface PacketSeries {
  time_us: number[];
  queues: (PortName & { queued_bytes: number[] })[];
  pauses: (PortName & { paused_share: number[] })[];
}

export interface PacketRun {
  collective: string | null;
  load_balancing: string | null;
  results: { size_bytes: number | null; counters: Counters & { packets: number } }[];
  packet_run: {
    transport: string;
    congestion_control: string;
    complete: boolean;
    simulated_us: number;
    deadlock: { at_us: number } | null;
    ports: (PortName & Counters & { peer: string; paused_us: number })[];
    series: PacketSeries | null;
  };
}

export interface ExploredDesign {
  cost_usd: number;
  bound_busbw_GBps: number;
}

export interface FrontDesign extends ExploredDesign {
  name: string;
  label: string;
  switch: string;
  switches: number;
  power_w: number;
  predicted_busbw_GBps: number | null;
  blast_radius_gpus: number;
}

export interface Exploration {
  gpus: number;
  collective: string;
  size_bytes: number;
  placeholder_prices: boolean;
  recommended: string;
  reason: string;
  front: FrontDesign[];
  designs: ExploredDesign[];
}

export interface Gate {
  name: string;
  status: string;
  waiver: string | null;
  /** The first few of `finding_count`. */
  findings: { message: string; where: { device: string | null; port: string | null } }[];
  finding_count: number;
  evidence: { what: string; covered: number; needed: number }[];
}

interface Kinds {
  "nccl-tests": { runs: MeasuredRun[] };
  packets: PacketRun;
  explore: Exploration;
  commission: { name: string; verdict: string; gates: Gate[] };
}

export type Attached<Kind extends keyof Kinds> = Kinds[Kind] & { kind: Kind; file: string };

export function useAttached<Kind extends keyof Kinds>(
  source: Source,
  kind: Kind,
): PartState<Attached<Kind>[]> {
  const part = usePart<Attached<Kind>[]>(source, "attachments");
  return { ...part, data: part.data?.filter((each) => each.kind === kind) };
}
