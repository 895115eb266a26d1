// Chooses the scene for a domain and a section, and says what it shows.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { number } from "../format";
import type { Source } from "../source";
import { usePart } from "../use-part";
import { type Network, type Outline, type Route, SCALE_UP, type Section } from "./data";
import { type Graph, graphOf, portLabel } from "./graph";
import { layOutScaleUp, layOutSections, layOutTorus, sectionTitle } from "./layout-others";
import { layOutTiers } from "./layout-tiers";
import { Picture, type PictureProps } from "./picture";
import { type Block, sceneOf } from "./scene";
import { hue, SERIES_COLOURS } from "./shapes";

export interface DiagramProps extends Pick<
  PictureProps,
  "look" | "selected" | "sought" | "onSeek"
> {
  source: Source;
  outline: Outline;
  network: Network;
  domain: string;
  route?: Route;
  /** Undefined is the overview. */
  onSection(section?: number): void;
}

const DAMAGE = { down: "failed", "cut-off": "cut off", "nic-down": "GPU with a link down" };

function Legend({ look }: Pick<DiagramProps, "look">): JSX.Element {
  const count = look.colours > 1 ? Math.min(look.colours, SERIES_COLOURS) : 0;
  return (
    <ul class="fabric-legend" aria-label="Colours">
      {Array.from({ length: count }, (_, label) => (
        <li key={label}>
          <span class={`chip ${hue(label)}`} />
          {look.colouring} {label}
        </li>
      ))}
      {look.colours > SERIES_COLOURS && <li>and so on, repeating</li>}
      {look.failed.size > 0 &&
        Object.entries(DAMAGE).map(([style, meaning]) => (
          <li key={style}>
            <span class={`chip ${style}`} />
            {meaning}
          </li>
        ))}
    </ul>
  );
}

export function Overview(props: DiagramProps): JSX.Element {
  const { network, domain } = props;
  const isJoined = domain !== SCALE_UP && (network.shared.length > 0 || !network.is_clos);
  const scene = useMemo(() => sceneOf(layOutSections(network, isJoined)), [network, isJoined]);
  return (
    <Picture
      {...props}
      scene={scene}
      label={`The sections of the ${domain} domain`}
      path={[]}
      broken={[]}
      onOpenSection={props.onSection}
    >
      <Legend look={props.look} />
    </Picture>
  );
}

function layOut(graph: Graph, { outline, network, domain }: DiagramProps): Block {
  const gpus = outline.gpu_rails.length;
  if (domain === SCALE_UP) return layOutScaleUp(graph, outline);
  return network.shape.length > 0
    ? layOutTorus(graph, gpus, network.shape)
    : layOutTiers(graph, gpus, network.is_clos);
}

function SectionPicture(props: DiagramProps & { section: Section }): JSX.Element {
  const { section, domain, network, route } = props;
  const graph = useMemo(() => graphOf(section), [section]);
  const scene = useMemo(() => sceneOf(layOut(graph, props)), [graph, domain, props.outline]);
  const isScaleUp = domain === SCALE_UP;
  const cables = route?.hops.filter(({ kind }) => kind === "cable") ?? [];
  const broken = graph.links.filter(
    ({ isUp, ends }) => !isUp && ends.some((end) => props.look.failed.has(portLabel(end))),
  );
  return (
    <Picture
      {...props}
      scene={scene}
      label={`The ${domain} domain`}
      path={isScaleUp ? [] : cables.flatMap(({ from }) => graph.linkAt.get(from) ?? [])}
      broken={isScaleUp ? [] : broken}
      onOpenSection={props.onSection}
      onLeave={network.sections.length > 1 ? () => props.onSection() : undefined}
    >
      <Legend look={props.look} />
    </Picture>
  );
}

export function SectionDiagram(props: DiagramProps & { index: number }): JSX.Element {
  const { source, network, index } = props;
  const query = { network: network.name, index: String(index) };
  const { data, error, isLoading } = usePart<Section>(source, "section", query);
  if (data) return <SectionPicture {...props} section={data} />;
  const totals = network.sections[index];
  return (
    <p class="fabric-absent" role="status">
      {error ??
        (isLoading || !totals ? (
          "Drawing…"
        ) : (
          <span>
            To stay small, this report holds only the totals of {sectionTitle(totals)}, one of{" "}
            {number(network.sections.length)} sections. It has as much of the first as fits, and{" "}
            <code>railfab serve</code> has them all.
          </span>
        ))}
    </p>
  );
}
