// Builds reports with the railfab binary and opens them in Chromium.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, chromium, type Page } from "playwright-core";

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

/** A folder in which railfab runs. It goes when the tests end. */
export class Workspace {
  readonly folder = mkdtempSync(join(tmpdir(), "railfab-web-"));

  constructor(files: Record<string, string>) {
    process.on("exit", () => rmSync(this.folder, { recursive: true, force: true }));
    for (const [name, text] of Object.entries(files)) this.write(name, text);
  }

  write(name: string, text: string): void {
    writeFileSync(join(this.folder, name), text);
  }

  read(name: string): string {
    return readFileSync(join(this.folder, name), "utf8");
  }

  url(name: string): string {
    return pathToFileURL(join(this.folder, name)).href;
  }

  /** What the command prints with --json. Its words are split at spaces. */
  json<T>(command: string, exitCode = 0): T {
    const railfab = process.env.RAILFAB;
    if (!railfab) throw new Error("set RAILFAB to the path of the railfab binary");
    const { status, stdout, stderr } = spawnSync(railfab, [...command.split(" "), "--json"], {
      cwd: this.folder,
      encoding: "utf8",
      maxBuffer: Infinity,
    });
    assert.equal(status, exitCode, `${command}: ${stderr}`);
    return JSON.parse(stdout) as T;
  }
}

export interface OpenPage {
  page: Page;
  /** Console errors, uncaught exceptions and requests for anything but the page's own address. */
  problems: string[];
}

export async function openPage(browser: Browser, url: string): Promise<OpenPage> {
  const page = await browser.newPage({ offline: url.startsWith("file:") });
  const problems: string[] = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => {
    if (message.type() === "error") problems.push(message.text());
  });
  page.on("request", (request) => {
    if (!request.url().startsWith(url)) problems.push(`requested ${request.url()}`);
  });
  await page.goto(url);
  return { page, problems };
}

/** Checks the numbers in the matching elements, allowing for rounding to one decimal. */
export async function assertShows(page: Page, selector: string, expected: number[]): Promise<void> {
  await page.locator(selector).first().waitFor({ state: "attached" });
  const text = (await page.locator(selector).allTextContents()).join(" ");
  const shown = (text.replaceAll(",", "").match(/\d+(\.\d+)?/g) ?? []).map(Number);
  assert.ok(
    shown.length === expected.length &&
      shown.every((value, index) => Math.abs(value - expected[index]) <= 0.0501),
    `${selector} shows "${text}", not ${expected.join(" ")}`,
  );
}
