import type { Report } from "./data";
import { renderReport } from "./report";

const report = JSON.parse(document.getElementById("report-data")?.textContent ?? "") as Report;
document.title = `${report.design.name} · railfab report`;
document.getElementById("report")?.replaceChildren(...renderReport(report));
