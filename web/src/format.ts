import type { Prediction, Result } from "./data";

const BINARY_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];
const DISPLAY_NAMES = new Map([
  ["all_reduce", "all-reduce"],
  ["all_gather", "all-gather"],
  ["reduce_scatter", "reduce-scatter"],
  ["alltoall", "all-to-all"],
  ["ecmp", "ECMP"],
  ["srv6", "SRv6"],
  ["dcqcn", "DCQCN"],
  ["qos", "QoS"],
  ["nic", "NIC"],
  ["gpu", "GPU"],
  ["roce", "RoCE"],
  ["rocev2", "RoCEv2"],
  ["ethernet", "Ethernet"],
  ["infiniband", "InfiniBand"],
  ["nvls", "NVLS"],
  ["nvls_tree", "NVLS tree"],
  ["collnet_direct", "CollNet direct"],
  ["collnet_chain", "CollNet chain"],
  ["pat", "PAT"],
  ["p2p", "send and receive"],
  ["ll", "LL"],
  ["ll128", "LL128"],
  ["simple", "Simple"],
]);

// A fixed locale, so that the sender and every reader see the same page.
const LOCALE = "en-US";

export function number(value: number): string {
  return value.toLocaleString(LOCALE, { maximumFractionDigits: 2 });
}

/** Fixed decimals line up in columns; small values keep two significant digits. */
export function decimal(value: number): string {
  return value > 0 && value < 1
    ? value.toLocaleString(LOCALE, { maximumSignificantDigits: 2 })
    : value.toLocaleString(LOCALE, { minimumFractionDigits: 1, maximumFractionDigits: 1 });
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${number(count)} ${count === 1 ? one : many}`;
}

export function bytes(size: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(size, 1)) / 10), BINARY_UNITS.length - 1);
  return `${number(size / 1024 ** power)} ${BINARY_UNITS[power]}`;
}

export function dollars(amount: number): string {
  return `$${Math.round(amount).toLocaleString(LOCALE)}`;
}

/** $3.25M */
export function roundDollars(amount: number): string {
  return `$${amount.toLocaleString(LOCALE, { notation: "compact", maximumSignificantDigits: 3 })}`;
}

export function kilowatts(watts: number): string {
  return decimal(watts / 1000);
}

/** A loss, however small, never reads as 100%. */
export function percent(share: number): string {
  const isSlightLoss = share > 0.995 && share < 1 - 1e-9;
  return `${isSlightLoss ? decimal(Math.min(100 * share, 99.9)) : Math.round(100 * share)}%`;
}

export function sentence(note: string): string {
  return note.charAt(0).toUpperCase() + note.slice(1) + (note.endsWith(".") ? "" : ".");
}

/** Joins the facts that are there. */
export function facts(...parts: (string | false | null)[]): string {
  return parts.filter(Boolean).join(" · ");
}

export function spread(result: Result): string {
  return `${decimal(result.busbw_p5_GBps)}–${decimal(result.busbw_p95_GBps)}`;
}

export function range(result: Result): string {
  return `${decimal(result.busbw_low_GBps)}–${decimal(result.busbw_high_GBps)}`;
}

export function method(result: Result): string {
  return `${displayName(result.algorithm)}, ${displayName(result.protocol)}`;
}

export function displayName(identifier: string): string {
  return DISPLAY_NAMES.get(identifier) ?? identifier;
}

export function title(identifier: string): string {
  const name = displayName(identifier);
  return name.charAt(0).toUpperCase() + name.slice(1);
}

export function settings(prediction: Prediction): string {
  return [
    counted(prediction.ranks, "rank"),
    displayName(prediction.load_balancing),
    counted(prediction.qps, "QP"),
    prediction.pxn ? "PXN" : "no PXN",
    counted(prediction.trials, "trial"),
    `seed ${prediction.seed}`,
  ].join(" · ");
}
