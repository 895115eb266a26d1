import type { Prediction } from "../data";
import { decimal, dollars, kilowatts, number } from "../format";

/** What the comparison reads of three parts. Each is absent until it has come. */
export interface Figures {
  summary?: {
    switches: number;
    warning_count: number;
    design: {
      gpus: number;
      fabrics: { backend: { tiers: unknown[]; bisection_tbps: number | null } };
      plant: { cables: number; racks: number; network: { cost_usd: number; power_w: number } };
    };
  };
  headline?: { healthy: Prediction; failed: { prediction: Prediction | null } | null };
  predictions?: { curves: Prediction[] };
}

function busbw(
  prediction: Prediction | null | undefined,
  field: "busbw_GBps" | "bound_busbw_GBps" = "busbw_GBps",
): string | undefined {
  const value = prediction?.results.at(-1)?.[field];
  return typeof value === "number" ? `${decimal(value)} GB/s` : undefined;
}

function bisection({ summary }: Figures): string | undefined {
  const tbps = summary?.design.fabrics.backend.bisection_tbps;
  return typeof tbps === "number" ? `${number(tbps)} Tb/s` : undefined;
}

function underFaults({ headline }: Figures): string | undefined {
  return headline?.failed ? (busbw(headline.failed.prediction) ?? "no prediction") : undefined;
}

export const FIGURES: [string, (figures: Figures) => string | undefined][] = [
  ["GPUs", ({ summary: s }) => s && number(s.design.gpus)],
  ["Switches", ({ summary: s }) => s && number(s.switches)],
  ["Backend tiers", ({ summary: s }) => s && number(s.design.fabrics.backend.tiers.length)],
  ["Cables", ({ summary: s }) => s && number(s.design.plant.cables)],
  ["Racks", ({ summary: s }) => s && number(s.design.plant.racks)],
  ["Network cost, estimated", ({ summary: s }) => s && dollars(s.design.plant.network.cost_usd)],
  [
    "Network power, estimated",
    ({ summary: s }) => s && `${kilowatts(s.design.plant.network.power_w)} kW`,
  ],
  ["Backend bisection, a bound", bisection],
  ["All-reduce bus bandwidth, a bound", (f) => busbw(f.headline?.healthy, "bound_busbw_GBps")],
  ["All-reduce, predicted", (f) => busbw(f.headline?.healthy)],
  ["All-reduce with the faults, predicted", underFaults],
  [
    "All-to-all, predicted",
    (f) => busbw(f.predictions?.curves.find(({ collective }) => collective === "alltoall")),
  ],
  ["Warnings", ({ summary: s }) => s && number(s.warning_count)],
];
