// A scene that zooms: groups open into devices, and devices into ports.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { FailButton } from "./faults";
import type { Device, Link } from "./graph";
import { type Cell, type Frame, middleX, type Rect, type Scene } from "./scene";
import {
  BarShape,
  CellShape,
  FrameShape,
  type Look,
  RowLabels,
  showsPorts,
  TrunkShape,
  WireShape,
} from "./shapes";
import { useZoom, type Viewport } from "./use-zoom";

// Below this zoom a GPU is too small to click.
const LEAST_OPEN_ZOOM = 0.5;

export interface PictureProps {
  scene: Scene;
  label: string;
  look: Omit<Look, "view" | "onHover">;
  /** The device whose links show. */
  selected?: string;
  /** Each new one is zoomed to. */
  sought?: { name: string };
  /** Takes the whole name of a device that was sought by the end of it. */
  onSeek(name: string): void;
  path: Link[];
  /** The links that were failed by themselves, and not with a device. */
  broken: Link[];
  onOpenSection(section: number): void;
  /** Given where zooming out leads to an overview. */
  onLeave?: () => void;
  children?: ComponentChildren;
}

function holds(frame: Rect, [x, y]: [number, number]): boolean {
  return x > frame.x && x < frame.x + frame.w && y > frame.y && y < frame.y + frame.h;
}

/** The overview's section that zooming has brought to the middle and made large. */
function sectionZoomedInto(scene: Scene, view: Viewport): number | undefined {
  if (view.k < 1.9 * view.fitK) return undefined;
  const offCentre = (rect: Rect): number =>
    Math.hypot(middleX(rect) - view.width / 2, rect.y + rect.h / 2 - view.height / 2);
  const large = scene.frames.filter(
    (frame) => frame.section !== undefined && frame.w * view.k > view.width / 3,
  );
  return large.sort((a, b) => offCentre(view.rect(a)) - offCentre(view.rect(b)))[0]?.section;
}

function ZoomButtons({ view }: { view: Viewport }): JSX.Element {
  return (
    <div class="fabric-choice" role="group" aria-label="Zoom">
      <button aria-label="Zoom out" onClick={() => view.zoomBy(0.5)}>
        −
      </button>
      <button aria-label="Zoom in" onClick={() => view.zoomBy(2)}>
        +
      </button>
      <button onClick={() => view.zoomTo()}>Fit</button>
    </div>
  );
}

/** Stands on the selected switch, clear of the links that meet at its middle. */
function FailOffer({ cell, look }: { cell: Cell; look: Look }): JSX.Element | null {
  const { live, view } = look;
  const rect = view.rect(cell);
  const { name } = cell.device;
  const x = Math.max(0, Math.min(middleX(rect), view.width));
  const side = x < view.width / 2 ? { left: x } : { right: view.width - x };
  const isInFailedRack = look.failed.has(name) && !live?.faults.value.includes(name);
  return live && !isInFailedRack ? (
    <div class="fabric-offer" style={{ top: Math.max(rect.y, 0), ...side }}>
      <FailButton live={live} names={[name]} what={name} />
    </div>
  ) : null;
}

export function Picture(props: PictureProps): JSX.Element {
  const { scene, selected, sought, onOpenSection, onLeave } = props;
  const view = useZoom(scene);
  const [hovered, setHovered] = useState<Device | Link>();
  const look: Look = { ...props.look, view, onHover: setHovered };
  const cells = [...scene.cells.values()];

  useEffect(() => {
    const section = sectionZoomedInto(scene, view);
    if (section !== undefined) onOpenSection(section);
    else if (view.k < 0.6 * view.fitK) onLeave?.();
  }, [view.k]);
  useEffect(() => {
    const cell = cells.find(({ device }) => device.name === sought?.name);
    if (cell) view.zoomTo({ x: cell.x - 30, y: cell.y - 20, w: cell.w + 60, h: cell.h + 40 });
    const alike = cells.filter(({ device }) => device.name.endsWith(`-${sought?.name}`));
    if (!cell && alike[0] && alike.length === 1) props.onSeek(alike[0].device.name);
  }, [sought]);

  const isClosed = (frame: Frame): boolean =>
    frame.section !== undefined || (frame.contents !== undefined && view.k < LEAST_OPEN_ZOOM);
  const closed = scene.frames.filter(isClosed);
  const isOpen = (point: [number, number]): boolean => !closed.some((one) => holds(one, point));
  const isVisible = (rect: Rect): boolean => view.shows(view.rect(rect));
  const open = (frame: Frame): void => {
    if (frame.section !== undefined) onOpenSection(frame.section);
    else view.zoomTo({ ...frame, h: Math.min(frame.h, view.height / LEAST_OPEN_ZOOM / 1.5) });
  };
  const shown = cells.filter((cell) => isVisible(cell) && isOpen([cell.x, cell.y]));
  const offered = shown.find(({ device }) => device.name === selected && device.tier > 0);
  // Among its ports, a device's links would be a tangle, so each shows by itself. Those of a device
  // that is down show as marks on the GPUs.
  const near = cells
    .filter(({ device }) => device === hovered || device.name === selected)
    .filter((cell) => !showsPorts(cell, view) && !cell.device.is_down)
    .flatMap(({ device }) => device.ports.map(({ link }) => link))
    .concat(hovered && "ends" in hovered ? [hovered] : []);
  const wires = (links: Link[], emphasis: "plain" | "near" | "path"): JSX.Element => (
    <g>
      {[...new Set(links)].map((link, index) => (
        <WireShape key={index} scene={scene} link={link} look={look} emphasis={emphasis} />
      ))}
    </g>
  );
  const frames = (own: Frame[]): JSX.Element[] =>
    own
      .filter(isVisible)
      .map((frame) => (
        <FrameShape
          key={frame}
          frame={frame}
          look={look}
          onOpen={isClosed(frame) ? () => open(frame) : undefined}
        />
      ));

  return (
    <div class="fabric-picture">
      <svg
        ref={view.ref}
        class={props.path.length > 0 || selected ? "has-focus" : ""}
        viewBox={`0 0 ${view.width} ${view.height}`}
        role="application"
        aria-label={`${props.label}. Plus and minus zoom, the arrows pan, and 0 fits.`}
        tabindex={0}
        onKeyDown={view.onKeyDown}
        onPointerDown={() => view.ref.current?.focus({ preventScroll: true })}
      >
        <g>{frames(scene.frames.filter((frame) => !isClosed(frame)))}</g>
        <g>
          {scene.trunks.map((trunk, index) => (
            <TrunkShape key={index} trunk={trunk} look={look} />
          ))}
        </g>
        {wires(scene.wires, "plain")}
        {wires(near, "near")}
        <g>
          {scene.bars.filter(isVisible).map((bar, index) => (
            <BarShape key={index} bar={bar} view={view} />
          ))}
        </g>
        <g>{frames(closed)}</g>
        <g>
          {shown.map((cell) => (
            <CellShape key={`${cell.x} ${cell.y}`} cell={cell} look={look} />
          ))}
        </g>
        <RowLabels cells={cells.filter((cell) => isOpen([cell.x, cell.y]))} view={view} />
        {wires(props.broken, "near")}
        {wires(props.path, "path")}
      </svg>
      {offered && <FailOffer cell={offered} look={look} />}
      <div class="fabric-foot">
        {props.children}
        <ZoomButtons view={view} />
      </div>
    </div>
  );
}
