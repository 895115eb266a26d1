// The page's shell, for the report and the live page alike. It draws each section's heading.
import type { ComponentChildren, ComponentType, JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import "./styles/index.css";
import { FabricView } from "./fabric/view";
import { laterSource } from "./later-source";
import { AcceptanceView } from "./sections/acceptance";
import { BillView } from "./sections/bill";
import { CablesView } from "./sections/cables";
import { ComparisonView } from "./sections/comparison";
import { CurvesView } from "./sections/curves";
import { FailuresView } from "./sections/failures";
import { NotesView } from "./sections/notes";
import { PacketsView } from "./sections/packets";
import { ParetoView } from "./sections/pareto";
import { PortsView } from "./sections/ports";
import { RacksView } from "./sections/racks";
import { SummaryView } from "./sections/summary";
import { ServerView } from "./server/view";
import type { Source } from "./source";
import { ThemeSwitch } from "./theme-switch";

export interface Section {
  id: string;
  title: string;
  /** For the navigation, where the title is long. */
  label?: string;
  View: ComponentType<{ source: Source }>;
  /** Whether, on the live page, it lets the first screen follow an edit first. */
  isSlow?: boolean;
}

const FABRIC: Section = { id: "fabric", title: "Fabric", View: FabricView };

const AFTER_TOOLS: Section[] = [
  { id: "server", title: "Inside a server", label: "Server", View: ServerView },
  {
    id: "curves",
    title: "Bandwidth by message size",
    label: "Bandwidth",
    View: CurvesView,
    isSlow: true,
  },
  {
    id: "comparison",
    title: "What each step gains",
    label: "Steps",
    View: ComparisonView,
    isSlow: true,
  },
  { id: "failures", title: "Single failures", label: "Failures", View: FailuresView, isSlow: true },
  { id: "packets", title: "Queues and pauses", label: "Packets", View: PacketsView, isSlow: true },
  { id: "racks", title: "Floor and racks", label: "Racks", View: RacksView },
  { id: "ports", title: "Port budget", label: "Ports", View: PortsView },
  { id: "bill", title: "Bill of materials", label: "Bill", View: BillView },
  { id: "cables", title: "Cables", View: CablesView },
  { id: "pareto", title: "Other designs", View: ParetoView, isSlow: true },
  { id: "acceptance", title: "Acceptance", View: AcceptanceView, isSlow: true },
  { id: "notes", title: "Notes", View: NotesView, isSlow: true },
];

/** The id of the section that crosses the upper part of the window. */
function useSectionInView(): string {
  const [current, setCurrent] = useState("summary");
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => entries.forEach((entry) => entry.isIntersecting && setCurrent(entry.target.id)),
      { rootMargin: "-15% 0px -84% 0px" },
    );
    document.querySelectorAll("main > [id]").forEach((section) => observer.observe(section));
    return () => observer.disconnect();
  }, []);
  return current;
}

function Navigation({ sections }: { sections: Section[] }): JSX.Element {
  const current = useSectionInView();
  return (
    <div class="top-bar">
      <nav aria-label="Sections">
        {[{ id: "summary", title: "Summary", label: undefined }, ...sections].map(
          ({ id, title, label }) => (
            <a key={id} href={`#${id}`} aria-current={id === current ? "location" : undefined}>
              {label ?? title}
            </a>
          ),
        )}
      </nav>
      <ThemeSwitch />
    </div>
  );
}

interface AppProps {
  source: Source;
  tools?: Section[];
  sidebar?: ComponentChildren;
}

export function App({ source, tools = [], sidebar }: AppProps): JSX.Element {
  const later = useMemo(() => laterSource(source), [source]);
  const sections = [FABRIC, ...tools, ...AFTER_TOOLS];
  return (
    <div class={sidebar ? "shell with-sidebar" : "shell"}>
      {sidebar && <aside class="sidebar">{sidebar}</aside>}
      <div>
        <Navigation sections={sections} />
        <main>
          <SummaryView source={source} later={later} />
          {sections.map(({ id, title, View, isSlow }) => (
            <section key={id} id={id} aria-label={title}>
              <h2>{title}</h2>
              <View source={isSlow ? later : source} />
            </section>
          ))}
        </main>
      </div>
    </div>
  );
}
