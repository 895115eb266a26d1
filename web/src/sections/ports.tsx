import type { JSX } from "preact";
import type { Network, Summary, Tier } from "../data";
import * as format from "../format";
import { usePart } from "../use-part";
import { type Column, Legend, Loaded, NONE, Table, type ViewProps } from "../widgets";

function links(count: number, gbps: number | null): string {
  return count > 0 && gbps !== null
    ? `${format.number(count)} × ${format.number(gbps)} Gb/s`
    : NONE;
}

function portBar({ ports }: Tier): JSX.Element {
  return (
    <div class="port-bar" aria-hidden="true">
      {(["used", "reserved", "free"] as const).map((use) => (
        <span class={`ports-${use}`} style={{ flexGrow: ports[use] }} />
      ))}
    </div>
  );
}

const COLUMNS: Column<Tier>[] = [
  { heading: "Tier", content: "text", cell: (tier) => `${tier.tier} · ${format.title(tier.role)}` },
  { heading: "Switches", cell: (tier) => format.number(tier.switches) },
  { heading: "Downlinks", cell: (tier) => links(tier.downlinks, tier.downlink_gbps) },
  { heading: "Uplinks", cell: (tier) => links(tier.uplinks, tier.uplink_gbps) },
  {
    heading: "Oversubscription",
    cell: ({ oversubscription: ratio }) => (ratio === null ? NONE : `${format.number(ratio)}:1`),
  },
  { heading: "Ports", content: "chart", cell: portBar },
  { heading: "Used", cell: (tier) => format.number(tier.ports.used) },
  { heading: "Reserved", cell: (tier) => format.number(tier.ports.reserved) },
  { heading: "Free", cell: (tier) => format.number(tier.ports.free) },
];

function NetworkCard({ name, network }: { name: string; network: Network }): JSX.Element {
  return (
    <div class="card dense" data-fabric={name}>
      <h3>{format.title(name)}</h3>
      <div class="detail">
        {format.facts(
          network.topology,
          format.counted(network.switches, "switch", "switches"),
          format.counted(network.links, "link"),
          `capacity bounds: ${format.decimal(network.injection_tbps)} Tb/s injection, ${format.decimal(network.bisection_tbps)} Tb/s bisection`,
        )}
      </div>
      {network.tiers.length > 0 ? (
        <Table columns={COLUMNS} rows={network.tiers} />
      ) : (
        <p>No switch tiers: servers connect to each other directly.</p>
      )}
    </div>
  );
}

export function PortsView({ source }: ViewProps): JSX.Element {
  return (
    <Loaded part={usePart<Summary>(source, "summary")} missing="No design">
      {({ design }) => (
        <>
          <p class="lead">Design figures, as totals over each tier.</p>
          <Legend
            entries={[
              ["ports-used", "Used"],
              ["ports-reserved", "Reserved"],
              ["ports-free", "Free"],
            ]}
          />
          {Object.entries(design.fabrics).map(([name, network]) => (
            <NetworkCard name={name} network={network} />
          ))}
        </>
      )}
    </Loaded>
  );
}
