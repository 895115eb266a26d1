import type { JSX } from "preact";
import * as format from "../format";

export interface FloorJson {
  rack_pitch_m: number;
  row_pitch_m: number;
  racks: [
    name: string,
    hall: number,
    row: number,
    x: number,
    y: number,
    kw: number,
    units: number,
    hosts: number,
  ][];
}

export interface FloorRack {
  name: string;
  hall: number;
  row: number;
  x: number;
  y: number;
  kw: number;
  use: "hosts" | "switches" | "empty";
}

export function floorRacks(floor: FloorJson): FloorRack[] {
  return floor.racks.map(([name, hall, row, x, y, kw, units, hosts]) => ({
    name,
    hall,
    row,
    x,
    y,
    kw,
    use: hosts > 0 ? "hosts" : units > 0 ? "switches" : "empty",
  }));
}

const MOST_WIDTH = 1100;
const MOST_HEIGHT = 720;
const MOST_PIXELS_A_METRE = 44;
/** Of the distance between rows; the rest is aisle. */
const RACK_DEPTH = 0.5;

/** The rack that an arrow key leads to. */
function neighbour(racks: FloorRack[], from: FloorRack, key: string): FloorRack | undefined {
  if (key === "ArrowLeft" || key === "ArrowRight") {
    return racks[racks.indexOf(from) + (key === "ArrowLeft" ? -1 : 1)];
  }
  if (key !== "ArrowUp" && key !== "ArrowDown") return undefined;
  const row = racks.filter((rack) => rack.row === from.row + (key === "ArrowUp" ? -1 : 1));
  return row.find((rack) => rack.x >= from.x) ?? row.at(-1);
}

interface FloorPlanProps {
  floor: FloorJson;
  racks: FloorRack[];
  /** Its hall is the one drawn. */
  chosen: FloorRack;
  isFailed: (rack: FloorRack) => boolean;
  onChoose: (rack: FloorRack) => void;
  /** On a click, Enter or Space. */
  onActivate: (rack: FloorRack) => void;
}

export function FloorPlan({
  floor,
  racks,
  chosen,
  isFailed,
  onChoose,
  onActivate,
}: FloorPlanProps): JSX.Element {
  const hall = racks.filter((rack) => rack.hall === chosen.hall);
  const [rackWidth, rackDepth] = [floor.rack_pitch_m || 1, RACK_DEPTH * (floor.row_pitch_m || 1)];
  const least = (axis: "x" | "y"): number =>
    hall.reduce((low, rack) => Math.min(low, rack[axis]), Infinity);
  const [left, top] = [least("x"), least("y")];
  const width = hall.reduce((high, rack) => Math.max(high, rack.x), 0) - left + rackWidth;
  const depth = hall.reduce((high, rack) => Math.max(high, rack.y), 0) - top + rackDepth;
  const scale = Math.min(MOST_WIDTH / width, MOST_HEIGHT / depth, MOST_PIXELS_A_METRE);
  const box = (rack: FloorRack): JSX.SVGAttributes<SVGRectElement> => ({
    x: rack.x - left,
    y: rack.y - top,
    width: 0.88 * rackWidth,
    height: rackDepth,
  });
  const onKeyDown = (event: KeyboardEvent): void => {
    const next = neighbour(racks, chosen, event.key);
    if (next) onChoose(next);
    else if (event.key === "Enter" || event.key === " ") onActivate(chosen);
    else return;
    event.preventDefault();
  };
  return (
    <div>
      <svg
        class="floor-plan"
        viewBox={`0 0 ${width} ${depth}`}
        width={width * scale}
        tabindex={0}
        role="listbox"
        aria-label="Floor plan; the arrow keys move between racks"
        aria-activedescendant={`floor-${chosen.name}`}
        onKeyDown={onKeyDown}
      >
        {hall.map((rack) => (
          <rect
            {...box(rack)}
            id={`floor-${rack.name}`}
            class={`floor-${isFailed(rack) ? "failed" : rack.use}`}
            role="option"
            aria-selected={rack === chosen}
            onClick={() => onActivate(rack)}
          >
            <title>
              {format.facts(rack.name, `${format.decimal(rack.kw)} kW`, isFailed(rack) && "failed")}
            </title>
          </rect>
        ))}
        <rect {...box(chosen)} class="floor-cursor" />
      </svg>
      <div class="detail">From above; {format.decimal(width)} m from left to right</div>
    </div>
  );
}
