import { render } from "preact";
import { App } from "./app";
import { type HeldPart, offlineSource } from "./offline-source";

const parts = JSON.parse(document.getElementById("report-data")?.textContent ?? "") as HeldPart[];
render(<App source={offlineSource(parts)} />, document.getElementById("app") as HTMLElement);
