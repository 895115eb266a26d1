import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import "../styles/fabric.css";
import { counted, displayName, number } from "../format";
import type { Source } from "../source";
import { type PartState, usePart } from "../use-part";
import { withArchive } from "./archive";
import { Choice, NameField } from "./controls";
import { type Network, type Outline, type Route, SCALE_UP, type Trace } from "./data";
import { DevicePanel } from "./device-panel";
import { type DiagramProps, Overview, SectionDiagram } from "./diagram";
import { RoutingSummary, toggleFault, useFailed } from "./faults";
import { portLabel } from "./graph";
import { sectionTitle } from "./layout-others";
import { LoadMaps } from "./load";
import { type Ends, PathPanel, routeIn } from "./path-panel";
import type { Colouring } from "./shapes";

const NO_ENDS: Ends = { from: "", to: "" };

function describe(domain: string, network: Network, { scale_up }: Outline): string {
  if (domain === SCALE_UP) {
    return `${counted(scale_up.gpus, "GPU")} a domain, each with ${number(scale_up.bandwidth_GBps)} GB/s one way.`;
  }
  const shared = domain === network.name ? "" : `On the ${network.name}'s switches: `;
  const kind = `${shared}${displayName(network.technology)}, ${network.topology}.`;
  return network.shape.length > 0
    ? `${kind} Point at a device for its links between layers and round the edges.`
    : `${kind} Point at a device for its links, and zoom in for its ports.`;
}

/** Asks for nothing until both ends are given. */
function useTrace(source: Source, ends: Ends): PartState<Trace> {
  const isComplete = ends.from !== "" && ends.to !== "";
  const asked = useMemo(
    (): Source => (isComplete ? source : { ...source, part: async () => undefined }),
    [source, isComplete],
  );
  const state = usePart<Trace>(asked, "trace", { ...ends });
  return isComplete ? state : { isLoading: false };
}

interface PathCardProps {
  source: Source;
  ends: Ends;
  trace: PartState<Trace>;
  route?: Route;
  canSteer: boolean;
  onEnds(ends: Ends): void;
}

function PathCard({ trace, route, onEnds, ...rest }: PathCardProps): JSX.Element {
  const { source, ends } = rest;
  const field = (label: string, end: keyof Ends): JSX.Element => (
    <NameField
      label={label}
      value={ends[end]}
      placeholder="rank or server:gpu"
      onEnter={(text) => onEnds({ ...ends, [end]: text })}
    />
  );
  const why = (): string => {
    if (!ends.from) return "Click two GPUs for the path between them.";
    if (!ends.to) return "Click a second GPU.";
    if (trace.isLoading) return "Tracing…";
    return source.live
      ? "This domain does not join the two."
      : "This report holds no path between these two. railfab trace and railfab serve give any.";
  };
  return (
    <div class="card" id="fabric-path" aria-busy={trace.isLoading}>
      <div class="fabric-row">
        <h3>Path</h3>
        {field("From", "from")}
        {field("To", "to")}
      </div>
      <div aria-live="polite">
        {route ? (
          <PathPanel {...rest} route={route} />
        ) : (
          <p class="fabric-note">{trace.error ?? why()}</p>
        )}
      </div>
    </div>
  );
}

function SectionChooser(props: {
  network: Network;
  section?: number;
  onSection(section?: number): void;
}): JSX.Element {
  const { network, section, onSection } = props;
  return (
    <select
      aria-label="Section"
      value={section ?? ""}
      onChange={({ currentTarget: { value } }) => onSection(value ? Number(value) : undefined)}
    >
      <option value="">All {number(network.sections.length)} sections</option>
      {network.sections.map((totals, index) => (
        <option key={index} value={index}>
          {sectionTitle(totals)}
        </option>
      ))}
    </select>
  );
}

function Explorer({ source, outline }: { source: Source; outline: Outline }): JSX.Element {
  const [chosenDomain, setDomain] = useState("backend");
  const [sections, setSections] = useState<Record<string, number | undefined>>({});
  const [chosenColouring, setColouring] = useState<Colouring>("plane");
  const [selected, setSelected] = useState("");
  const [sought, setSought] = useState<{ name: string }>();
  const [ends, setEnds] = useState(NO_ENDS);

  // An edit of the spec may take away what was chosen.
  const domains = outline.domains.map(({ name }) => name);
  if (outline.scale_up.gpus > 1) domains.unshift(SCALE_UP);
  const domain = domains.includes(chosenDomain) ? chosenDomain : "backend";
  const carrier = outline.domains.find(({ name }) => name === domain)?.network ?? "backend";
  const network = outline.networks.find(({ name }) => name === carrier) as Network;
  const opened = sections[carrier];
  const section = network.sections.length === 1 ? 0 : network.sections[opened ?? -1] && opened;
  const hasPlanes = network.planes > 1 && domain !== SCALE_UP;
  const colouring = hasPlanes ? chosenColouring : "rail";
  const onSection = (index?: number): void => setSections({ ...sections, [carrier]: index });

  const trace = useTrace(source, ends);
  const route = routeIn(trace.data, domain);
  const failed = useFailed(source);
  const seek = (name: string): void => {
    setSelected(name);
    setSought({ name });
  };
  const onDomain = (name: string): void => {
    setDomain(name);
    seek("");
  };
  const onRoute = route?.hops.filter(({ kind }) => kind !== "cable") ?? [];
  const diagram: DiagramProps = {
    ...{ source, outline, network, domain, route, selected, sought, onSection },
    onSeek: seek,
    look: {
      colouring,
      failed,
      live: source.live,
      colours: colouring === "plane" ? network.planes : network.rails,
      gpuRails: carrier === "backend" ? outline.gpu_rails : [],
      marked: new Set([
        selected,
        ends.from,
        ...onRoute.flatMap(({ from, to }) => [from, to ?? ""]),
      ]),
      onDevice: ({ name }) => setSelected(name === selected ? "" : name),
      onGpu(label) {
        const isSecond = ends.from && !ends.to;
        if (isSecond) setEnds(label === ends.from ? NO_ENDS : { ...ends, to: label });
        else setEnds({ from: label, to: "" });
      },
      onLink({ ends: [a, b] }, device) {
        if (source.live) toggleFault(source.live, portLabel(a), portLabel(b));
        else setSelected(device.name);
      },
    },
  };

  return (
    <>
      <div class="card" id="fabric-map">
        <div class="fabric-row">
          <Choice label="Traffic domain" options={domains} value={domain} onChoose={onDomain} />
          {network.sections.length > 1 && <SectionChooser {...{ network, section, onSection }} />}
          {hasPlanes && (
            <Choice
              label="Colour by"
              options={["plane", "rail"] as const}
              value={colouring}
              onChoose={setColouring}
            />
          )}
        </div>
        <p class="fabric-note">
          {section === undefined
            ? "Click a section, or zoom into it, for its devices."
            : describe(domain, network, outline)}
          {source.live &&
            section !== undefined &&
            domain !== SCALE_UP &&
            " Click a link or a port to fail it. Click a switch, and then Fail."}
        </p>
        {section === undefined ? (
          <Overview key={domain} {...diagram} />
        ) : (
          <SectionDiagram key={`${domain} ${section}`} {...diagram} index={section} />
        )}
        {source.live && <RoutingSummary source={source} network={carrier} />}
      </div>
      <div class="fabric-panels">
        <PathCard
          {...{ source, ends, trace, route }}
          canSteer={network.technology === "ethernet"}
          onEnds={setEnds}
        />
        <div class="card" id="fabric-device">
          <div class="fabric-row">
            <h3>Device</h3>
            <NameField
              label="Name"
              value={selected}
              placeholder="switch or server"
              onEnter={seek}
            />
          </div>
          {selected ? (
            <DevicePanel source={source} name={selected} failed={failed} onSelect={setSelected} />
          ) : (
            <p class="fabric-note">Click a device for its ports, addresses and config.</p>
          )}
        </div>
      </div>
    </>
  );
}

export function FabricView(props: { source: Source }): JSX.Element {
  const source = useMemo(() => withArchive(props.source), [props.source]);
  const { data, error } = usePart<Outline>(source, "fabric");
  return (
    <div class="fabric">
      {error && <p role="alert">{error}</p>}
      {data && <Explorer source={source} outline={data} />}
      <LoadMaps source={source} />
    </div>
  );
}
