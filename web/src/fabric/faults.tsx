// What only the live page has: failing things, and what routing makes of that.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { number } from "../format";
import { type FloorJson, floorRacks } from "../sections/floor-plan";
import type { Rack } from "../sections/racks";
import type { LiveSource, Source } from "../source";
import { usePart } from "../use-part";
import { Facts } from "./controls";
import type { RoutingTotals } from "./data";

/** A link has a name at each end, and may have been failed by either. */
function faultNamed(live: LiveSource, names: string[]): string | undefined {
  return names.find((name) => live.faults.value.includes(name));
}

export function toggleFault(live: LiveSource, ...names: [string, ...string[]]): void {
  live.toggleFault(faultNamed(live, names) ?? names[0]);
}

async function namesInFailedRacks(source: Source, signal?: AbortSignal): Promise<string[]> {
  const faults = source.live?.faults.value ?? [];
  if (!faults.some((name) => name.startsWith("rack="))) return [];
  const isFailed = ({ name }: { name: string }): boolean => faults.includes(`rack=${name}`);
  const floor = (await source.part<FloorJson>("floor", {}, signal)) as FloorJson;
  const rows = new Set(
    floorRacks(floor)
      .filter(isFailed)
      .map(({ row }) => `${row}`),
  );
  const racks = await Promise.all(
    [...rows].map((row) => source.part<Rack[]>("rack_row", { row }, signal)),
  );
  return racks
    .flatMap((row) => row?.filter(isFailed) ?? [])
    .flatMap(({ devices }) => devices.map(({ name }) => name));
}

/** The faults, and the devices in failed racks. Any other device without a link is only cut off. */
export function useFailed(source: Source): ReadonlySet<string> {
  const asked = useMemo(
    (): Source => ({
      ...source,
      part: <T,>(_: string, __: unknown, signal?: AbortSignal) =>
        namesInFailedRacks(source, signal) as Promise<T>,
    }),
    [source],
  );
  const inRacks = usePart<string[]>(asked, "").data ?? [];
  return new Set([...(source.live?.faults.value ?? []), ...inRacks]);
}

export function whyDown(name: string, failed: ReadonlySet<string>): string {
  return failed.has(name) ? "failed" : "cut off";
}

interface FailButtonProps {
  live: LiveSource;
  names: [string, ...string[]];
  what: string;
}

export function FailButton({ live, names, what }: FailButtonProps): JSX.Element {
  return (
    <button class="fabric-fail" onClick={() => toggleFault(live, ...names)}>
      {faultNamed(live, names) ? "Restore" : "Fail"} {what}
    </button>
  );
}

export function RoutingSummary(props: { source: Source; network: string }): JSX.Element | null {
  const { data } = usePart<RoutingTotals[]>(props.source, "routing");
  const totals = data?.find(({ network }) => network === props.network);
  if (!totals) return null;
  const { sessions, sessions_up, routes } = totals;
  const ofRoutes = (count: number): string | undefined =>
    routes.count > 0
      ? `${number(count)} of ${number(routes.count)}${routes.is_sample ? " sampled" : ""}`
      : undefined;
  return (
    <div class="fabric-routing" role="status" aria-label="Routing">
      <Facts
        facts={[
          ["Links down", number(totals.links_down)],
          ["BGP sessions up", sessions > 0 ? `${number(sessions_up)} of ${number(sessions)}` : ""],
          ["Leaf pairs with fewer next hops", ofRoutes(routes.narrowed)],
          ["Leaf pairs with no route", ofRoutes(routes.lost)],
          ["Fewest next hops", routes.fewest_next_hops?.toString()],
        ]}
      />
    </div>
  );
}
