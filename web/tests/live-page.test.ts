// Drives the tools of the live page in Chromium, and compares them with the command line.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { after, afterEach, before, test } from "node:test";
import type { Browser, Locator, Page } from "playwright-core";
import { chromiumPath, launchBrowser } from "./harness";
import { type Served, serve, SLOW_SPEC, SPEC } from "./live-harness";

const skip = !chromiumPath && "chromium is not installed";
const MARKUP = "<img src=x>";
const STARTING_TEXT = SPEC.replace("name: pod", `name: "${MARKUP}"`);
const OUTPUTS = fileURLToPath(new URL("../../tests/analysis/evidence/outputs", import.meta.url));
const problems: string[] = [];
let browser: Browser;
let served: Served;
let page: Page;

before(async () => {
  if (skip) return;
  [browser, served] = await Promise.all([
    launchBrowser(),
    serve({ "spec.yaml": SPEC }, "--set", `name=${MARKUP}`),
  ]);
  page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (line) => line.type() === "error" && problems.push(line.text()));
  page.on("request", (request) => {
    if (!request.url().startsWith(served.url)) problems.push(`requested ${request.url()}`);
  });
  await page.goto(served.url);
});

afterEach(async () => {
  if (skip) return;
  if (await button("Revert").isEnabled()) await press("Revert");
  await press("Form");
  await shows(page.locator("#growth"), "From 8 servers to");
  assert.deepEqual(problems.splice(0), []);
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(readFileSync(join(served.folder, "spec.yaml"), "utf8"), SPEC);
});

after(() => Promise.all([browser?.close(), served?.stop()]));

// By text, since finding a role takes long on a page of this size.
function button(name: string): Locator {
  return page.locator(`button:text-is(${JSON.stringify(name)})`);
}

function press(name: string): Promise<void> {
  return button(name).press("Enter");
}

function shows(within: Locator, text: string): Promise<void> {
  return within.filter({ hasText: text }).first().waitFor();
}

async function setKey(path: string, value: string, within = ".sidebar"): Promise<void> {
  const field = page.locator(`${within} [name="${path}"]`);
  await field.fill(value);
  await field.press("Enter");
}

async function setText(text: string): Promise<void> {
  await press("Text");
  await page.locator(".cm-content").press("Control+a");
  await page.keyboard.insertText(text);
}

async function download(name: string): Promise<Buffer> {
  const [file] = await Promise.all([page.waitForEvent("download"), press(name)]);
  assert.equal(file.suggestedFilename(), name);
  return readFileSync(await file.path());
}

async function rowsOf(label: string): Promise<string[][]> {
  const rows = await page.locator(`table[aria-label="${label}"] tbody tr`).allInnerTexts();
  return rows.map((row) => row.split("\t"));
}

// eslint-disable-next-line @typescript-eslint/no-explicit-any
async function cli(...words: string[]): Promise<any> {
  return JSON.parse((await served.run(...words, "--json")).out);
}

const whole = (value: number): string => Math.round(value).toLocaleString("en-US");

test("the form changes the text and the design, and keeps the comments", { skip }, async () => {
  await setKey("servers.count", "12");
  await page.locator('[name="backend.topology"]').selectOption("fat-tree");
  await setKey("backend.oversubscription", "3:1");
  const text = STARTING_TEXT.replace("count: 8", "count: 12").replace("rail-optimized", "fat-tree");
  assert.equal(String(await download("spec.yaml")), `${text}  oversubscription: "3:1"\n`);
  const sets = ["servers.count=12", "backend.topology=fat-tree", "backend.oversubscription=3:1"];
  const { plant } = await cli("design", "spec.yaml", ...sets.flatMap((one) => ["--set", one]));
  await shows(page.locator("#summary"), `${whole(plant.cables)}`);
  await shows(page.locator("#summary"), MARKUP);
  await page.reload();
  await shows(page.locator("#growth"), "From 12 servers to");
});

test("an error is at its line, and the last good design stays", { skip }, async () => {
  const text = SPEC.replace("topology", "topolgy").replace("count: 8", "count: 4");
  writeFileSync(join(served.folder, "bad.yaml"), text);
  const [{ line, cause }] = (await cli("design", "bad.yaml")).errors;
  await setText(text);
  await shows(page.locator(".sidebar [role=alert]"), cause);
  await shows(page.locator(".cm-lintRange-error"), "topolgy");
  await shows(page.locator("#growth"), "From 8 servers to");
  await press("Form");
  await press(`Line ${line}`);
  await shows(page.locator(".cm-activeLine"), "topolgy");
  for (const key of ["ArrowRight", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowRight", "o"]) {
    await page.keyboard.press(key);
  }
  await shows(page.locator("#growth"), "From 4 servers to");
  assert.equal(await page.locator(".sidebar [role=alert]").count(), 0);
  await press("Form");
  await setKey("servers.gpus", "many");
  await page.locator('[name="servers.gpus"][aria-invalid=true]').waitFor();
});

test("the queue policy has the findings and the numbers of render", { skip }, async () => {
  const render = ["render", "spec.yaml", "-o", "qos", "--target", "qos", "--set"];
  const section = page.locator("#queue-policy");
  await shows(section, "No findings");
  await setKey("qos.ecn.kmin", "64KiB", "#queue-policy");
  await shows(section.locator("td"), "64 KiB");
  await cli(...render, "qos.ecn.kmin=64KiB");
  const [fabric] = JSON.parse(readFileSync(join(served.folder, "qos/qos.json"), "utf8")).fabrics;
  assert.deepEqual(
    (await rowsOf("Queues of backend")).map(([priority, , , full]) => [
      Number(priority),
      full === "pauses",
    ]),
    fabric.queues.map((queue: Record<string, unknown>) => [queue.priority, queue.lossless]),
  );
  await setKey("qos.ecn.kmax", "1500KiB", "#queue-policy");
  await setKey("qos.ecn.kmin", "1400KiB", "#queue-policy");
  await shows(section.locator(".live-warning"), "before ECN starts to mark at 1,400 KiB");
  const { errors } = await cli(...render, "qos.ecn={kmin: 1400KiB, kmax: 1GiB}");
  await setKey("qos.ecn.kmax", "1GiB", "#queue-policy");
  await shows(section.locator(".live-error"), errors[0].cause);
});

test("faults are listed until they are repaired, cleared or designed away", { skip }, async () => {
  const racks = page.locator("#racks figcaption button");
  const list = page.locator('[aria-label="Faults"]');
  await setText(SPEC.replace("count: 8", "count: 8, per_rack: 2"));
  await racks.nth(3).waitFor();
  const name = `rack=${await racks.nth(3).textContent()}`;
  for (const clear of [list.locator(`[aria-label="Repair ${name}"]`), button("Clear all")]) {
    await racks.nth(3).press("Enter");
    await shows(list, name);
    await clear.press("Enter");
    await shows(list, "None.");
  }
  await racks.nth(3).press("Enter");
  await setText(SPEC.replace("count: 8", "count: 2"));
  await shows(list, `this design lacks them: ${name}`);
  assert.equal(await list.locator("li").count(), 0);
});

test("the slider shows what expand says", { skip }, async () => {
  const plan = await cli("expand", "spec.yaml", "spec.yaml", "--set", "servers.count=16");
  await page.locator('#growth [type="range"]').fill("15");
  await page.locator('#growth [type="range"]').press("ArrowRight");
  await button("Use 16 servers in the spec").waitFor();
  await shows(page.locator("#growth strong"), `$${whole(plan.network_cost_usd)}`);
  const { batches, links_kept } = plan.fabrics.backend;
  const actions = batches.flatMap(({ links }: { links: { action: string }[] }) =>
    links.map(({ action }) => action),
  );
  const counts = ["add", "move", "remove"].map(
    (kind) => actions.filter((one: string) => one === kind).length,
  );
  assert.deepEqual(
    (await rowsOf("Cabling work"))[0]?.slice(2, 6),
    [links_kept, ...counts].map(whole),
  );
  assert.equal((await rowsOf("Purchases")).length, plan.parts.length);
  await press("Use 16 servers in the spec");
  await shows(page.locator("#growth"), "From 16 servers to");
});

test("two pinned designs stay side by side", { skip }, async () => {
  await press("Pin this design as A");
  await setKey("servers.count", "16");
  await shows(page.locator("#growth"), "From 16 servers to");
  await press("Pin this design as B");
  await press("Go back to A");
  await shows(page.locator("#growth"), "From 8 servers to");
  await page.locator('#pins [aria-busy="false"]').waitFor();
  const rows = await rowsOf("Two designs");
  for (const [side, count] of [8, 16].entries()) {
    const flags = ["spec.yaml", "--set", `servers.count=${count}`];
    const [design, run] = await Promise.all([cli("design", ...flags), cli("simulate", ...flags)]);
    const shown = (label: string): string | undefined =>
      rows.find(([name]) => name === label)?.[side + 1];
    assert.equal(shown("servers.count"), String(count));
    assert.equal(shown("Network cost, estimated"), `$${whole(design.plant.network.cost_usd)}`);
    assert.equal(shown("All-reduce, predicted"), `${run.results[0].busbw_GBps.toFixed(1)} GB/s`);
  }
  await press("Unpin A");
  await press("Unpin B");
});

test("dropped and chosen logs get the findings of diagnose", { skip }, async () => {
  const [first, second] = ["ibstat.txt", "nccl-tests.txt"].map((name) => join(OUTPUTS, name)) as [
    string,
    string,
  ];
  const dataTransfer = await page.evaluateHandle(
    (text) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], "ibstat.txt"));
      return transfer;
    },
    readFileSync(first, "utf8"),
  );
  await page.dispatchEvent("main", "drop", { dataTransfer });
  const section = page.locator("#diagnose");
  await shows(section, "ibstat.txt:18: State: Down");
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press("Choose files")]);
  await chooser.setFiles(second);
  await shows(section, "Added to the charts: nccl-tests.txt");
  await shows(page.locator("#curves"), "nccl-tests.txt");
  const { findings } = await cli("diagnose", first, second, "--spec", "spec.yaml");
  assert.deepEqual(
    await section.locator('[aria-label="Findings"] .live-cause').allTextContents(),
    findings.map(({ message }: { message: string }) => message),
  );
  assert.match(String(await download("report.html")), /nccl-tests\.txt/);
  for (const name of ["ibstat.txt", "nccl-tests.txt"])
    await section.locator(`[aria-label="Remove ${name}"]`).click();
  await section
    .locator("[type=file]")
    .setInputFiles({ name: MARKUP, mimeType: "text/plain", buffer: Buffer.from("a note\n") });
  await shows(section.locator("[role=alert]"), "there is no output of a known tool here");
  await section.locator(".live-chips button").click();
});

test("the downloads are the files of build", { skip }, async () => {
  await cli("build", "spec.yaml", "-o", "out", "--set", `name=${MARKUP}`);
  for (const name of ["design.json", "devices.csv", "links.csv", "cables.csv", "bom.csv"]) {
    assert.equal(
      String(await download(name)),
      readFileSync(join(served.folder, "out", name), "utf8"),
    );
  }
  const options = { cwd: served.folder, input: await download("configs.tar") };
  execFileSync("tar", ["-x"], options);
  execFileSync("diff", ["-r", "configs", "out/configs"], { cwd: served.folder });
});

test("a long run shows its progress, and Cancel or an edit ends it", { skip }, async () => {
  const activity = page.locator(".live-activity");
  const started = (): Promise<unknown> => page.waitForRequest(/predictions$/);
  const aborted = (): Promise<unknown> =>
    page.waitForEvent("requestfailed", (request) => request.url().endsWith("predictions"));
  await Promise.all([started(), setText(SLOW_SPEC)]);
  await activity.locator("progress").waitFor();
  await Promise.all([aborted(), press("Cancel")]);
  await shows(activity, "Cancelled");
  await Promise.all([started(), press("Run again")]);
  await Promise.all([aborted(), press("Revert")]);
  await shows(activity, "Up to date");
});
