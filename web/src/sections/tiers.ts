import type { Design, Network, Tier } from "../data";
import { html } from "../dom";
import * as format from "../format";
import { type Column, section, table } from "../widgets";

const NONE = "–";

function speed(gbps: number | null): string {
  return gbps === null ? NONE : `${format.number(gbps)} Gb/s`;
}

const COLUMNS: Column<Tier>[] = [
  { heading: "Tier", content: "text", cell: (tier) => `${tier.tier} · ${format.title(tier.role)}` },
  { heading: "Switches", cell: (tier) => format.number(tier.switches) },
  { heading: "Downlinks", cell: (tier) => format.number(tier.downlinks) },
  { heading: "Downlink speed", cell: (tier) => speed(tier.downlink_gbps) },
  { heading: "Uplinks", cell: (tier) => (tier.uplinks > 0 ? format.number(tier.uplinks) : NONE) },
  { heading: "Uplink speed", cell: (tier) => speed(tier.uplink_gbps) },
  {
    heading: "Oversubscription",
    cell: ({ oversubscription: ratio }) => (ratio === null ? NONE : `${format.number(ratio)}:1`),
  },
];

function networkCard(name: string, network: Network): HTMLElement {
  const facts = [
    network.topology,
    format.counted(network.switches, "switch", "switches"),
    format.counted(network.links, "link"),
    `capacity bounds: ${format.number(network.injection_tbps)} Tb/s injection, ${format.number(network.bisection_tbps)} Tb/s bisection`,
  ];
  return html(
    "div",
    { class: "card" },
    html("h3", {}, format.title(name)),
    html("div", { class: "detail" }, facts.join(" · ")),
    network.tiers.length > 0
      ? table(COLUMNS, network.tiers)
      : html("p", {}, "No switch tiers: servers connect to each other directly."),
  );
}

export function tiersSection(design: Design): HTMLElement {
  const cards = Object.entries(design.fabrics).map(([name, network]) => networkCard(name, network));
  return section("tiers", "Tiers", "Design figures. Counts are totals over each tier.", ...cards);
}
