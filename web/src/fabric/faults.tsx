// What only the live page has: failing things, and what routing makes of that.
import type { JSX } from "preact";
import { number } from "../format";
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
