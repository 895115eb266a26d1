// The JSON of the parts about the design and its predictions. Every figure shown comes from here.

export interface Summary {
  version: string;
  design: Design;
  /** Of all networks. */
  switches: number;
  /** The first few of `warning_count`. */
  warnings: { cause: string; fix: string }[];
  warning_count: number;
}

export interface Headline {
  healthy: Prediction;
  /** Of the job started again on the servers that the faults leave. */
  failed: {
    gpus_cut_off: number;
    bisection_share: number;
    prediction: Prediction | null;
    obstacle: string | null;
  } | null;
}

export interface Predictions {
  /** Empty, and `comparison` null, when the fabric is too large; `notes` then says why. */
  curves: Prediction[];
  comparison: Comparison | null;
  notes: string[];
}

export interface Failures {
  /** The worst first. */
  failures?: Failure[];
  notes: string[];
}

export interface Failure {
  kind: string;
  network: string | null;
  side: string | null;
  name: string;
  instances: number;
  instances_covered: number;
  gpus_cut_off: number;
  job_survives: boolean;
  job_reason: string;
  restart: {
    gpus: number;
    obstacle: string | null;
    results: { busbw_GBps: number; share_of_healthy: number }[];
  };
}

export interface Plant {
  racks: number;
  rows: number;
  halls: number;
  fullest_rack_kw: number;
  cables: number;
  transceivers: number;
  network: Cost & { power_w: number; cost_per_gpu_usd: number; power_per_gpu_w: number };
  ownership: Cost & { years: number };
  servers: Cost & { power_w: number };
}

interface Cost {
  cost_usd: number;
  placeholder_prices: boolean;
}

export interface Design {
  name: string;
  servers: number;
  gpus: number;
  fabrics: { backend: Network } & Record<string, Network>;
  plant: Plant;
}

export interface Network {
  topology: string;
  technology: string;
  rails: number;
  planes: number;
  pods: number;
  switches: number;
  links: number;
  injection_tbps: number;
  bisection_tbps: number;
  /** Lowest first; empty for a switchless network. */
  tiers: Tier[];
}

/** Counts are totals over the tier. The nullable fields are null on the top tier. */
export interface Tier {
  tier: number;
  role: string;
  switches: number;
  downlinks: number;
  uplinks: number;
  downlink_gbps: number;
  uplink_gbps: number | null;
  oversubscription: number | null;
  ports: { used: number; free: number; reserved: number };
}

export interface Prediction {
  collective: string;
  ranks: number;
  servers: number;
  load_balancing: string;
  qps: number;
  pxn: boolean;
  seed: number;
  trials: number;
  /** Where the prediction goes beyond what was validated. */
  notes: string[];
  /** Smallest size first. */
  results: Result[];
}

export interface Result {
  size_bytes: number;
  time_us: number;
  time_p5_us: number;
  time_p50_us: number;
  time_p95_us: number;
  time_p99_us: number;
  algbw_GBps: number;
  busbw_GBps: number;
  /** The range that should hold nine in ten measurements. */
  busbw_low_GBps: number;
  busbw_high_GBps: number;
  busbw_p5_GBps: number;
  busbw_p95_GBps: number;
  bound_busbw_GBps: number;
  algorithm: string;
  protocol: string;
  /** Only in a comparison, and null for its first case. */
  too_close_to_previous?: boolean | null;
  bottleneck: { kind: string; description: string };
}

export interface Comparison {
  cases: ComparisonCase[];
}

export interface ComparisonCase {
  label: string;
  topology: string;
  switches: number;
  predictions: Prediction[];
}
