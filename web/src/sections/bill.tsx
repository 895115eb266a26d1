import type { JSX } from "preact";
import type { Plant, Summary } from "../data";
import * as format from "../format";
import { usePart } from "../use-part";
import { type Column, Loaded, NONE, Table, type ViewProps } from "../widgets";

interface Part {
  kind: string;
  part: string;
  description: string;
  quantity: number;
  spares: number;
  total_power_w: number;
  unit_cost_usd: number;
  total_cost_usd: number;
  is_placeholder: boolean;
}

const COLUMNS: Column<Part>[] = [
  { heading: "Kind", content: "text", cell: (part) => format.title(part.kind) },
  { heading: "Part", content: "text", cell: (part) => <strong>{part.part}</strong> },
  {
    heading: "Description",
    content: "text",
    cell: (part) => <span class="muted">{part.description}</span>,
  },
  { heading: "Quantity", kind: "design", cell: (part) => format.number(part.quantity) },
  {
    heading: "Spares",
    kind: "design",
    cell: (part) => (part.spares > 0 ? format.number(part.spares) : NONE),
  },
  {
    heading: "Watts",
    kind: "estimate",
    cell: (part) => (part.total_power_w > 0 ? format.decimal(part.total_power_w) : NONE),
  },
  {
    heading: "Each",
    kind: "estimate",
    cell: (part) => format.dollars(part.unit_cost_usd) + (part.is_placeholder ? "*" : ""),
  },
  { heading: "Cost", kind: "estimate", cell: (part) => format.dollars(part.total_cost_usd) },
];

function BillTotals({ network, servers, ownership }: Plant): JSX.Element {
  return (
    <p class="lead">
      The network costs <strong>{format.dollars(network.cost_usd)}</strong>, or{" "}
      {format.dollars(network.cost_per_gpu_usd)} a GPU, and {format.dollars(ownership.cost_usd)}{" "}
      over {format.counted(ownership.years, "year")} with electricity and support. Servers and racks
      add {format.dollars(servers.cost_usd)} and {format.kilowatts(servers.power_w)} kW.
    </p>
  );
}

export function BillView({ source }: ViewProps): JSX.Element {
  const summary = usePart<Summary>(source, "summary").data;
  return (
    <Loaded part={usePart<Part[]>(source, "bom")} missing="No bill">
      {(parts) => (
        <>
          {summary && <BillTotals {...summary.design.plant} />}
          <div class="card dense">
            <Table columns={COLUMNS} rows={parts} />
            {parts.some((part) => part.is_placeholder) && (
              <p class="detail">
                * A placeholder, not a quote. Give your prices in <code>catalog.prices</code>.
              </p>
            )}
          </div>
        </>
      )}
    </Loaded>
  );
}
