import type { JSX } from "preact";
import { number } from "../format";
import type { Source } from "../source";
import { usePart } from "../use-part";
import { type Hop, type Route, SCALE_UP, type Trace } from "./data";

export interface Ends {
  from: string;
  to: string;
}

/** GPUs that share a scale-up domain use it in place of the backend. */
export function routeIn(trace: Trace | undefined, domain: string): Route | undefined {
  const named = (name: string): Route | undefined =>
    trace?.routes.find((route) => route.domain === name);
  return domain === SCALE_UP || domain === "backend"
    ? (named(SCALE_UP) ?? named("backend"))
    : (named(domain) ?? named(SCALE_UP));
}

function microseconds({ latency_ns }: Route): string {
  return `${((latency_ns ?? 0) / 1000).toFixed(2)} µs`;
}

function detailOf({ speed_gbps, length_m, next_hops, srv6 }: Hop): string {
  return [
    speed_gbps && `${number(speed_gbps)} Gb/s`,
    length_m && `${number(length_m)} m`,
    next_hops && next_hops > 1 && `${next_hops} next hops`,
    srv6 && `${srv6.behavior} on ${srv6.destination}`,
  ]
    .filter(Boolean)
    .join(", ");
}

function Hops({ hops }: { hops: Hop[] }): JSX.Element {
  return (
    <table class="fabric-table" aria-label="Hops">
      <thead>
        <tr>
          <th>Hop</th>
          <th>Where</th>
          <th>Detail</th>
          <th class="right">ns</th>
        </tr>
      </thead>
      <tbody>
        {hops.map((hop, index) => (
          <tr key={index}>
            <td>{hop.kind}</td>
            <td>{hop.to ? `${hop.from} → ${hop.to}` : hop.from}</td>
            <td class="soft">{detailOf(hop)}</td>
            <td class="right">{number(Math.round(hop.latency_ns))}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Sids({ label, route }: { label: string; route: Route }): JSX.Element {
  return (
    <p class="fabric-sids">
      {label} <code>{route.sids.join(" ")}</code>
    </p>
  );
}

/** For a backend that balances in another way. */
function SidsIfSteered({ source, ends }: { source: Source; ends: Ends }): JSX.Element | null {
  const { data } = usePart<Trace>(source, "trace", { ...ends, lb: "srv6" });
  const route = routeIn(data, "backend");
  if (!route?.sids.length) return null;
  const via = route.hops.filter(({ kind }) => kind === "switch").map(({ from }) => from);
  const several = route.is_one_of_several ? ", one of several equal paths" : "";
  return (
    <Sids
      label={`With SRv6 (${via.join(" → ")}, ${microseconds(route)}${several}), the micro-SIDs would be`}
      route={route}
    />
  );
}

interface PathPanelProps {
  source: Source;
  ends: Ends;
  route: Route;
  canSteer: boolean;
}

export function PathPanel({ source, ends, route, canSteer }: PathPanelProps): JSX.Element {
  const switches = route.hops.filter(({ kind }) => kind === "switch").length;
  return (
    <div data-route={route.domain}>
      <p class="fabric-latency">
        <strong>{route.hops.length > 0 ? microseconds(route) : "No way"}</strong> over the{" "}
        {route.domain} domain
        {route.hops.length > 0 && (
          <span> · prediction, one small packet, one way, idle fabric</span>
        )}
      </p>
      {route.sids.length > 0 && <Sids label="Micro-SIDs" route={route} />}
      {route.sids.length === 0 && canSteer && route.domain === "backend" && switches > 1 && (
        <SidsIfSteered source={source} ends={ends} />
      )}
      {route.hops.length > 0 && <Hops hops={route.hops} />}
      {route.notes.map((note) => (
        <p key={note} class="fabric-note">
          {note}
        </p>
      ))}
      {route.is_one_of_several && (
        <p class="fabric-note" data-several>
          This is one of several equal paths. <code>railfab trace</code> may take another, whose
          cables differ in length.
        </p>
      )}
    </div>
  );
}
