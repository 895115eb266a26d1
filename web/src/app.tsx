// The page's shell, for the report and the live page alike. It draws each section's heading.
import type { ComponentChildren, ComponentType, JSX } from "preact";
import "./styles/index.css";
import { FabricView } from "./fabric/view";
import { ServerView } from "./server/view";
import type { Source } from "./source";

export interface Section {
  id: string;
  title: string;
  View: ComponentType<{ source: Source }>;
}

const SECTIONS: Section[] = [
  { id: "fabric", title: "Fabric", View: FabricView },
  { id: "server", title: "Inside a server", View: ServerView },
];

interface AppProps {
  source: Source;
  tools?: Section[];
  sidebar?: ComponentChildren;
}

export function App({ source, tools = [], sidebar }: AppProps): JSX.Element {
  return (
    <div class={sidebar ? "shell with-sidebar" : "shell"}>
      {sidebar && <aside class="sidebar">{sidebar}</aside>}
      <main>
        {[...SECTIONS, ...tools].map(({ id, title, View }) => (
          <section key={id} id={id} aria-label={title}>
            <h2>{title}</h2>
            <View source={source} />
          </section>
        ))}
      </main>
    </div>
  );
}
