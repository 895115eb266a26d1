import { effect } from "@preact/signals";
import { render } from "preact";
import { App, type Section } from "../app";
import "./live.css";
import { DiagnosisView, watchForDrops } from "./diagnosis";
import { DownloadsView } from "./downloads";
import { Explorer, type Start } from "./explorer";
import { GrowthView } from "./growth";
import { PinsView } from "./pins";
import { QueuesView } from "./queues";
import { Sidebar } from "./sidebar";
import { parsed, send } from "./wire";

const TOOLS = [
  ["queue-policy", "Queue policy", QueuesView],
  ["growth", "Growth", GrowthView],
  ["pins", "Side by side", PinsView],
  ["diagnose", "Diagnose", DiagnosisView],
  ["download", "Download", DownloadsView],
] as const;

// The server never writes the spec, so a reload would lose the edits.
function keepEditsInTab(explorer: Explorer): void {
  const [original, draft] = ["original", "draft"].map((key) => sessionStorage.getItem(key));
  if (original === explorer.original.spec && draft && draft !== original) explorer.edit(draft);
  sessionStorage.setItem("original", explorer.original.spec);
  effect(() => sessionStorage.setItem("draft", explorer.draft.value));
}

async function open(root: HTMLElement): Promise<void> {
  const explorer = new Explorer(await parsed<Start>(send({ name: "live-start" })));
  await explorer.design(explorer.original.spec);
  keepEditsInTab(explorer);
  watchForDrops(explorer);
  const tools = TOOLS.map(([id, title, Tool]): Section => {
    return { id, title, View: () => <Tool explorer={explorer} /> };
  });
  render(<App source={explorer} tools={tools} sidebar={<Sidebar explorer={explorer} />} />, root);
}

const root = document.getElementById("app") ?? document.body;
open(root).catch((cause: Error) => render(<p role="alert">{cause.message}</p>, root));
