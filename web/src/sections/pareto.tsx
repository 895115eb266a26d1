import type { JSX } from "preact";
import {
  type Attached,
  type ExploredDesign,
  type FrontDesign,
  useAttached,
} from "../attachment-data";
import { across, linearAxis, Plot, upwards } from "../charts/plot";
import * as format from "../format";
import { type Column, HowToAttach, Legend, Loaded, NONE, Table, type ViewProps } from "../widgets";

const FRAME = { width: 1100, height: 300, left: 46 };
/** Designs that cost more than so many times the front's dearest would squeeze it into a corner. */
const COST_REACH = 1.5;

function columns(recommended: string): Column<FrontDesign>[] {
  return [
    {
      heading: "Design",
      content: "text",
      cell: ({ name }) => (name === recommended ? <strong>{name} (recommended)</strong> : name),
    },
    { heading: "Shape", content: "text", cell: (design) => design.label },
    { heading: "Switch", content: "text", cell: (design) => design.switch },
    { heading: "Switches", kind: "design", cell: (design) => format.number(design.switches) },
    { heading: "Cost", kind: "estimate", cell: (design) => format.dollars(design.cost_usd) },
    { heading: "kW", kind: "estimate", cell: (design) => format.kilowatts(design.power_w) },
    {
      heading: "GB/s",
      kind: "capacity bound",
      cell: (design) => format.decimal(design.bound_busbw_GBps),
    },
    {
      heading: "GB/s",
      kind: "prediction",
      cell: ({ predicted_busbw_GBps: speed }) => (speed === null ? NONE : format.decimal(speed)),
    },
    {
      heading: "GPUs a switch stops",
      kind: "design",
      cell: (design) => format.number(design.blast_radius_gpus),
    },
  ];
}

function FrontPlot({ front, designs, recommended }: Attached<"explore">): JSX.Element {
  const reach = COST_REACH * Math.max(...front.map((design) => design.cost_usd), 0);
  const others = designs.filter((design) => design.cost_usd <= reach);
  const highest = (field: keyof ExploredDesign): number =>
    Math.max(...[...others, ...front].map((design) => design[field]), 0);
  const x = linearAxis(
    highest("cost_usd"),
    across(FRAME),
    "Network cost (estimate)",
    format.roundDollars,
  );
  const y = linearAxis(
    highest("bound_busbw_GBps"),
    upwards(FRAME),
    "Capacity bound, GB/s",
    format.number,
  );
  const at = (design: ExploredDesign): { cx: number; cy: number } => ({
    cx: x.scale(design.cost_usd),
    cy: y.scale(design.bound_busbw_GBps),
  });
  const best = front.find((design) => design.name === recommended);
  return (
    <Plot frame={FRAME} x={x} y={y} label="Bandwidth against cost">
      {others.map((design) => (
        <circle class="design-other" {...at(design)} r={2.5} />
      ))}
      {front.map((design) => (
        <circle class="design-front" {...at(design)} r={5}>
          <title>
            {format.facts(design.name, design.label, format.roundDollars(design.cost_usd))}
          </title>
        </circle>
      ))}
      {best && <circle class="design-best" {...at(best)} r={9} />}
    </Plot>
  );
}

function ExplorationCard(found: Attached<"explore">): JSX.Element {
  return (
    <figure class="card dense">
      <h3>
        {format.counted(found.gpus, "GPU")}, by {format.displayName(found.collective)} at{" "}
        {format.bytes(found.size_bytes)}
      </h3>
      <div class="detail">
        {format.facts(
          found.file,
          format.counted(found.designs.length, "design"),
          found.placeholder_prices && "placeholder prices",
        )}
      </div>
      <p class="reason">
        <strong>{found.recommended} is recommended.</strong> {found.reason}
      </p>
      <Legend
        entries={[
          [
            "swatch-dot design-front",
            "On the Pareto front of cost, power, bandwidth and GPUs a switch stops",
          ],
          ["swatch-dot design-best", "Recommended"],
          ["swatch-dot design-other", "Others of like cost"],
        ]}
      />
      <FrontPlot {...found} />
      <Table columns={columns(found.recommended)} rows={found.front} />
    </figure>
  );
}

export function ParetoView({ source }: ViewProps): JSX.Element {
  return (
    <Loaded part={useAttached(source, "explore")} missing="No attachments">
      {(all) =>
        all.length > 0 ? (
          all.map((found) => <ExplorationCard {...found} />)
        ) : (
          <HowToAttach
            source={source}
            what="the Pareto front"
            command="railfab explore --gpus N --json > front.json"
            file="front.json"
          />
        )
      }
    </Loaded>
  );
}
