import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Summary } from "../data";
import * as format from "../format";
import type { Source } from "../source";
import { usePart } from "../use-part";
import { Legend, Loaded, type ViewProps } from "../widgets";
import { type FloorJson, FloorPlan, type FloorRack, floorRacks } from "./floor-plan";

interface Mount {
  name: string;
  role: string;
  /** Null for a host. */
  fabric: string | null;
  unit: number;
  height: number;
  is_down: boolean;
}

export interface Rack {
  name: string;
  height: number;
  units: number;
  kw: number;
  devices: Mount[];
}

function isFailed(source: Source, rack: { name: string }): boolean {
  return source.live?.faults.value.includes(`rack=${rack.name}`) ?? false;
}

/** A device whose links are all down has failed only if a fault names it or its rack. */
function damageOf(source: Source, rack: Rack, mount: Mount): "failed" | "cut off" | null {
  if (!mount.is_down) return null;
  return isFailed(source, rack) || source.live?.faults.value.includes(mount.name)
    ? "failed"
    : "cut off";
}

function mountStyle({ fabric }: Mount): string {
  return fabric === null ? "hosts" : fabric === "backend" ? "switches" : "side";
}

interface ElevationProps extends ViewProps {
  rack: Rack;
  isChosen: boolean;
}

function Elevation({ source, rack, isChosen }: ElevationProps): JSX.Element {
  const { live } = source;
  return (
    <figure class={isChosen ? "elevation chosen" : "elevation"} data-rack={rack.name}>
      <figcaption>
        {live && rack.units > 0 ? (
          <button
            aria-pressed={isFailed(source, rack)}
            title="Fail or mend this rack"
            onClick={() => live.toggleFault(`rack=${rack.name}`)}
          >
            {rack.name}
          </button>
        ) : (
          <strong>{rack.name}</strong>
        )}
        <div class="muted">{format.decimal(rack.kw)} kW</div>
        <div class="muted">
          {rack.units}/{rack.height} U
        </div>
      </figcaption>
      <div class="rack-frame" style={{ "--units": rack.height }}>
        {rack.devices.map((mount) => (
          <div
            class={`mount floor-${damageOf(source, rack, mount)?.replace(" ", "-") ?? mountStyle(mount)}`}
            style={{ "--unit": mount.unit, "--units": mount.height }}
            title={format.facts(
              mount.name,
              mount.fabric,
              mount.role,
              `${mount.height} U from U${mount.unit}`,
              damageOf(source, rack, mount),
            )}
          >
            <span>{mount.name}</span>
          </div>
        ))}
      </div>
    </figure>
  );
}

function Elevations({ source, chosen }: ViewProps & { chosen: FloorRack }): JSX.Element {
  const row = usePart<Rack[]>(source, "rack_row", { row: `${chosen.row}` });
  return (
    <Loaded part={row} missing="No elevations of this row">
      {(racks) => (
        <div class="elevations" style={{ "--racks": racks.length }}>
          {racks.map((rack) => (
            <Elevation
              key={rack.name}
              source={source}
              rack={rack}
              isChosen={rack.name === chosen.name}
            />
          ))}
        </div>
      )}
    </Loaded>
  );
}

function Floor({ source, floor }: ViewProps & { floor: FloorJson }): JSX.Element | null {
  const racks = useMemo(() => floorRacks(floor), [floor]);
  const [chosenName, setChosenName] = useState("");
  const chosen = racks.find((rack) => rack.name === chosenName) ?? racks[0];
  if (!chosen) return null;
  const firstOfRows = racks.filter((rack, index) => rack.row !== racks[index - 1]?.row);
  const hasHalls = racks.some((rack) => rack.hall !== chosen.hall);
  const activate = (rack: FloorRack): void => {
    setChosenName(rack.name);
    if (rack.use !== "empty") source.live?.toggleFault(`rack=${rack.name}`);
  };
  const legend: [string, string][] = [
    ["floor-hosts", "Servers"],
    ["floor-switches", "Switches"],
    ["floor-side", "Other networks' switches"],
    ["floor-empty", "Kept for growth"],
  ];
  return (
    <div class="card">
      <div class="toolbar floor-tools">
        <select
          aria-label="Row of racks"
          value={chosen.row}
          onChange={(event) =>
            setChosenName(firstOfRows[event.currentTarget.selectedIndex]?.name ?? "")
          }
        >
          {firstOfRows.map(({ hall, row }) => (
            <option value={row}>
              {hasHalls ? `Hall ${hall + 1}, row ${row + 1}` : `Row ${row + 1}`}
            </option>
          ))}
        </select>
        <Legend
          entries={
            source.live
              ? [...legend, ["floor-failed", "Failed"], ["floor-cut-off", "Cut off"]]
              : legend
          }
        />
      </div>
      <FloorPlan
        floor={floor}
        racks={racks}
        chosen={chosen}
        isFailed={(rack) => isFailed(source, rack)}
        onChoose={(rack) => setChosenName(rack.name)}
        onActivate={activate}
      />
      <Elevations source={source} chosen={chosen} />
    </div>
  );
}

export function RacksView({ source }: ViewProps): JSX.Element {
  const plant = usePart<Summary>(source, "summary").data?.design.plant;
  return (
    <>
      <p class="lead">
        {plant &&
          `${format.counted(plant.racks, "rack")} in ${format.counted(plant.rows, "row")}, each drawing up to ${format.decimal(plant.fullest_rack_kw)} kW. `}
        <span class="screen-only">
          {source.live
            ? "Click a rack to fail it, and again to mend it."
            : "Click a rack to see its row."}
        </span>
      </p>
      <Loaded part={usePart<FloorJson>(source, "floor")} missing="No floor plan">
        {(floor) => <Floor source={source} floor={floor} />}
      </Loaded>
    </>
  );
}
