// Builds reports with the railfab binary and opens them in Chromium.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, chromium, type Page } from "playwright-core";
import type { Comparison, Design, Prediction } from "../src/data";

export interface OpenReport {
  page: Page;
  /** Console errors, uncaught exceptions and requests for anything but the report itself. */
  problems: string[];
  design: Design;
  prediction: () => Prediction;
  comparison: () => Comparison;
}

export const chromiumPath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find((path) => existsSync(path));

export function launchBrowser(): Promise<Browser> {
  return chromium.launch({
    executablePath: chromiumPath,
    args: ["--disable-gpu", "--disable-quic"],
  });
}

function buildReport(folder: string, name: string, servers: number): string {
  const railfab = process.env.RAILFAB;
  if (!railfab) throw new Error("set RAILFAB to the path of the railfab binary");
  const spec = {
    name,
    servers: { count: servers, gpus: 8, nics: 8, nic_speed: "400G" },
    backend: { topology: "rail-optimized", switch: { ports: 64, speed: "400G" } },
  };
  const specFile = join(folder, "spec.yaml");
  const out = join(folder, "out");
  writeFileSync(specFile, JSON.stringify(spec));
  execFileSync(railfab, ["build", specFile, "-o", out], { stdio: "pipe" });
  return out;
}

export async function withReport(
  browser: Browser,
  { name = "example", servers }: { name?: string; servers: number },
  check: (report: OpenReport) => Promise<void>,
): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "railfab-web-"));
  const page = await browser.newPage({ offline: true });
  try {
    const out = buildReport(folder, name, servers);
    const read = <T>(file: string): T => JSON.parse(readFileSync(join(out, file), "utf8")) as T;
    const url = pathToFileURL(join(out, "report.html")).href;
    const problems: string[] = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => {
      if (message.type() === "error") problems.push(message.text());
    });
    page.on("request", (request) => {
      if (request.url() !== url) problems.push(`requested ${request.url()}`);
    });
    await page.goto(url);
    await check({
      page,
      problems,
      design: read<Design>("design.json"),
      prediction: () => read<Prediction>("prediction.json"),
      comparison: () => read<Comparison>("comparison.json"),
    });
  } finally {
    await page.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
