import assert from "node:assert/strict";
import { after, afterEach, before, describe, it } from "node:test";
import type { Browser, Page } from "playwright-core";
import type { Exploration, Gate, PacketRun } from "../src/attachment-data";
import type { Design, Failures, Prediction, Predictions } from "../src/data";
import { bytes } from "../src/format";
import { assertShows, chromiumPath, launchBrowser, openPage, Workspace } from "./harness";
import { serve, type Served } from "./live-harness";

const NAME = "</script><img src=x onerror=alert(1)><!--";
const SPEC = `name: ${JSON.stringify(NAME)}
servers: {count: 8, gpus: 2, nics: 2, nic_speed: 400G}
backend: {topology: rail-optimized, switch: {ports: 8, speed: 400G, buffer: 4M}}
site: {rack_units: 6, racks_per_row: 2}
nccl: {env: {NCCL_NO_SUCH_VARIABLE: 1}}
`;
const FLOWS = `src,dst,bytes\n${[2, 4, 6, 8, 10, 12].map((rank) => `${rank},0,2000000\n`).join("")}`;

/** An nccl-tests log of all-reduce on two GPUs in each of the first servers. */
function logOf(ranks: number, busbw: number[]): string {
  const devices = Array.from(
    { length: ranks },
    (_, rank) =>
      `#  Rank ${rank} Group 0 Pid 7 on gpu00${(rank >> 1) + 1} device ${rank % 2} [0x1${rank % 2}] NVIDIA H100\n`,
  );
  const rows = busbw.map((bus, step) => {
    const [size, algbw] = [2 ** (28 + step), (bus * ranks) / (2 * (ranks - 1))];
    const figures = `${(size / algbw / 1000).toFixed(1)} ${algbw.toFixed(2)} ${bus.toFixed(2)} 0`;
    return `${size} ${size / 4} float sum -1 ${figures} ${figures}\n`;
  });
  return `# Collective test starting: all_reduce_perf
# Using devices
${devices.join("")}# size count type redop root time algbw busbw #wrong time algbw busbw #wrong
${rows.join("")}# Out of bounds values : 0 OK
`;
}

type CsvRow = Record<string, string>;

function csvRows(text: string): CsvRow[] {
  const [header, ...lines] = text
    .trim()
    .split("\n")
    .map((line) => line.split(/,(?=(?:[^"]*"[^"]*")*[^"]*$)/));
  return lines.map((cells) => Object.fromEntries(header.map((key, index) => [key, cells[index]])));
}

async function cablesShown(page: Page): Promise<string[]> {
  const rows = await page.locator("#cables tbody tr").allInnerTexts();
  return rows
    .map((row) => row.split("\t"))
    .map(([a, aPort, , b, bPort]) => `${a}:${aPort}--${b}:${bPort}`);
}

async function checkCableSearch(page: Page, cables: CsvRow[]): Promise<void> {
  const shows = async (count: string, rows: CsvRow[]): Promise<void> => {
    await page.locator(".cable-count").getByText(count, { exact: true }).waitFor();
    await page.locator("#cables .part[aria-busy=false]").waitFor();
    assert.deepEqual(
      await cablesShown(page),
      rows.map((row) => row.label),
    );
  };
  await shows(`1–15 of ${cables.length}`, cables.slice(0, 15));
  await page.locator("#cables").getByRole("button", { name: "Next" }).press("Enter");
  await shows(`16–30 of ${cables.length}`, cables.slice(15, 30));

  const search = page.getByLabel("Search the cables");
  const between = cables.filter((row) => row.a_device === "leaf03" && row.b_device === "spine02");
  await search.fill("SPINE02  leaf03");
  await shows(`1–${between.length} of ${between.length}`, between);
  await search.fill(cables[20].label);
  await shows("1–1 of 1", [cables[20]]);
  await search.fill("<b>");
  await shows("No cable matches", []);
}

describe("the page's results", { skip: chromiumPath ? false : "no chromium on PATH" }, () => {
  let browser: Browser;
  let space: Workspace;
  let built: Predictions & { design: Design };
  before(async () => {
    browser = await launchBrowser();
    space = new Workspace({
      "spec.yaml": SPEC,
      "flows.csv": FLOWS,
      "run.log": logOf(16, [61, 72]) + logOf(4, [83]),
    });
    space.write("gates.json", JSON.stringify(space.json("commission spec.yaml .", 1)));
    space.json("simulate spec.yaml --engine packet --flows flows.csv --cc none -o run");
    space.write("front.json", JSON.stringify(space.json("explore --gpus 16 --switch sn5600")));
    built = space.json(
      "build spec.yaml -o out --attach run.log --attach run/prediction.json --attach front.json --attach gates.json",
    );
  });
  after(() => browser.close());

  describe("in report.html", () => {
    let page: Page;
    let problems: string[];
    before(
      async () => ({ page, problems } = await openPage(browser, space.url("out/report.html"))),
    );
    afterEach(() => assert.deepEqual(problems, []));

    it("gives the answer on the first screen", async () => {
      const { gpus, fabrics, plant } = built.design;
      await assertShows(page, ".totals .figure-value", [
        gpus,
        fabrics.backend.switches,
        plant.cables,
        Number((plant.network.cost_usd / 1000).toPrecision(3)),
        plant.network.power_w / 1000,
      ]);
      const [result] = space.json<Prediction>("simulate spec.yaml").results;
      await assertShows(page, ".headline .figure-value", [
        result.busbw_GBps,
        result.bound_busbw_GBps,
      ]);
      await assertShows(page, "#summary .range", [result.busbw_low_GBps, result.busbw_high_GBps]);
      const whisker = page.locator("#summary .whisker").first();
      const [low, high] = await Promise.all(
        ["x1", "x2"].map(async (end) => parseFloat((await whisker.getAttribute(end)) ?? "")),
      );
      assert.ok(Math.abs(low / high - result.busbw_low_GBps / result.busbw_high_GBps) < 1e-6);
      assert.equal(await page.locator("#warnings li", { hasText: "NO_SUCH_VARIABLE" }).count(), 1);
      const box = await page.locator("#summary").boundingBox();
      assert.ok(box && box.y + box.height <= 720);
    });

    it("ranks the failures as the command does", async () => {
      const { failures = [] } = space.json<Failures>("failures spec.yaml --collective all_reduce");
      assert.equal(await page.innerText("#worst-failure strong"), failures[0].name);
      assert.deepEqual(
        await page.locator("#failures td:nth-child(2)").allTextContents(),
        failures.map((row) => row.name),
      );
      await assertShows(
        page,
        "#failures td:nth-child(7)",
        failures.flatMap((row) => row.restart.results.map((result) => result.busbw_GBps)),
      );
    });

    it("keeps a hostile name as text", async () => {
      assert.equal(await page.textContent("h1"), NAME);
      assert.equal(await page.locator("img").count(), 0);
    });

    it("compares the four steps", async () => {
      const predictions = built.comparison?.cases.flatMap((step) => step.predictions) ?? [];
      for (const collective of ["all_reduce", "alltoall"]) {
        const figures = predictions
          .filter((each) => each.collective === collective)
          .flatMap((each) => each.results)
          .flatMap((result) => [
            result.busbw_GBps,
            result.busbw_low_GBps,
            result.busbw_high_GBps,
            result.busbw_p5_GBps,
            result.busbw_p95_GBps,
            result.bound_busbw_GBps,
          ]);
        await assertShows(
          page,
          `#comparison [data-collective=${collective}] td.cell-figure`,
          figures,
        );
      }
      const close = predictions.filter((each) => each.results.at(-1)?.too_close_to_previous);
      assert.equal(await page.locator(".too-close").count(), close.length);
    });

    it("lays each measured run over the prediction of its own job", async () => {
      const [whole, part] = [1, 2].map((place) => `#curves figure:nth-child(${place})`);
      await assertShows(page, `${whole} .measured`, [256, 61, 512, 72]);
      await assertShows(
        page,
        `${whole} table:has(.kind-prediction) td:nth-child(2)`,
        built.curves[0].results.map((result) => result.busbw_GBps),
      );
      const { runs } = space.json<{ against: { runs: Prediction[] } }>(
        "simulate spec.yaml --against run.log",
      ).against;
      await assertShows(page, `${part} .measured`, [256, 83]);
      await assertShows(page, `${part} .curve-answer strong`, [runs[1].results[0].busbw_GBps]);
    });

    it("plots queues and pauses that agree with the run's counters", async () => {
      const { ports, series } = (JSON.parse(space.read("run/prediction.json")) as PacketRun)
        .packet_run;
      assert.ok(series && series.pauses.length > 0);
      for (const { device, port, paused_share: shares } of series.pauses) {
        const { time_us: ends } = series;
        const plotted = shares.reduce(
          (sum, share, step) => sum + share * (ends[step] - (ends[step - 1] ?? 0)),
          0,
        );
        const counted =
          ports.find((each) => each.device === device && each.port === port)?.paused_us ?? 0;
        assert.ok(Math.abs(plotted - counted) < 0.01 * counted, `${plotted} us, not ${counted}`);
      }
      const deepest = Math.max(...ports.map((port) => port.deepest_queue_bytes));
      const peak = Math.max(...series.queues.flatMap((queue) => queue.queued_bytes));
      assert.ok(peak <= deepest && peak > 0.9 * deepest, `${peak} bytes, not ${deepest}`);
      const card = page.locator("#packets figure").first();
      assert.ok(
        (await card.locator(".legend").innerText()).endsWith(`True peak: ${bytes(deepest)}`),
      );
      assert.equal(await card.locator(".queue").count(), series.queues.length);
      assert.equal(await card.locator(".pause").count(), series.pauses.length);
    });

    it("runs the incast that it names", async () => {
      const card = page.locator("#packets figure").last();
      const senders = (await card.locator("h3").innerText()).split("ranks ")[1].split(", ");
      space.write(
        "incast.csv",
        `src,dst,bytes\n${senders.map((rank) => `${rank},0,${4 << 20}\n`).join("")}`,
      );
      const { counters } = space.json<PacketRun>(
        "simulate spec.yaml --engine packet --flows incast.csv",
      ).results[0];
      const shown = (await card.locator(".packet-counters").innerText()).replaceAll(",", "");
      assert.ok(
        shown.includes(`${counters.packets} packets · ${counters.ecn_marks} ECN marks`),
        shown,
      );
    });

    it("shows the Pareto front and the gates", async () => {
      const { front } = JSON.parse(space.read("front.json")) as Exploration;
      await assertShows(
        page,
        "#pareto td:nth-child(5)",
        front.map((design) => Math.round(design.cost_usd)),
      );
      assert.equal(await page.locator("#pareto circle.design-front").count(), front.length);
      const { gates } = JSON.parse(space.read("gates.json")) as { gates: Gate[] };
      for (const { name, status } of gates) {
        assert.match(
          await page.innerText(`[data-gate=${name}] .gate-status`),
          new RegExp(status.replace("_", " "), "i"),
        );
      }
    });

    it("has the port budget and the bill", async () => {
      const { tiers } = built.design.fabrics.backend;
      await assertShows(
        page,
        "#ports td:nth-child(n+7)",
        tiers.flatMap(({ ports }) => [ports.used, ports.reserved, ports.free]),
      );
      const costs = csvRows(space.read("out/bom.csv")).map((row) =>
        Math.round(Number(row.total_cost_usd)),
      );
      await assertShows(page, "#bill td:last-child", costs);
    });

    it("searches the cables", () => checkCableSearch(page, csvRows(space.read("out/cables.csv"))));

    it("opens a row of racks by click or by keyboard", async () => {
      const last = csvRows(space.read("out/cables.csv")).find((row) => row.a_device === "gpu008");
      assert.ok(last && !last.a_rack.startsWith("R01"));
      await page.click(`#floor-${last.a_rack}`);
      const mount = page.locator(`.chosen[data-rack=${last.a_rack}] .mount`, { hasText: "gpu008" });
      assert.match((await mount.getAttribute("title")) ?? "", new RegExp(`from U${last.a_unit}$`));
      await page.getByLabel("Row of racks").selectOption("0");
      await page.locator(".floor-plan").press("ArrowRight");
      await page.locator(".floor-plan").press("ArrowDown");
      await page.waitForSelector(".chosen[data-rack=R02-02]");
    });

    it("jumps to a section, switches theme, and prints light", async () => {
      await page.getByRole("navigation").getByText("Bill").press("Enter");
      await page.waitForSelector('nav [href="#bill"][aria-current]');
      const ink = (): Promise<string> => page.evaluate(() => getComputedStyle(document.body).color);
      const light = await ink();
      await page.selectOption("#theme", "dark");
      const dark = await ink();
      assert.notEqual(dark, light);
      await page.emulateMedia({ media: "print" });
      assert.equal(await ink(), light);
      assert.equal(await page.getByRole("navigation").isVisible(), false);
      await page.emulateMedia({ media: "screen", colorScheme: "dark" });
      await page.selectOption("#theme", "system");
      assert.equal(await ink(), dark);
    });

    it("has the licences of its libraries", async () => {
      assert.match(
        (await page.textContent(".licences")) ?? "",
        /d3-scale [\d.]+\s+Copyright[^]*preact [\d.]+\s+The MIT/,
      );
    });
  });

  describe("live", () => {
    let served: Served;
    let page: Page;
    let problems: string[];
    before(async () => {
      served = await serve({ "spec.yaml": SPEC });
      ({ page, problems } = await openPage(browser, served.url));
    });
    after(() => served.stop());
    afterEach(() => assert.deepEqual(problems, []));

    it("searches the cables on the server", () =>
      checkCableSearch(page, csvRows(space.read("out/cables.csv"))));

    it("has the warnings", () => page.locator("#warnings").getByText("NO_SUCH_VARIABLE").waitFor());

    it("says how to get what is not attached", async () => {
      for (const id of ["curves", "packets", "pareto", "acceptance"]) {
        await page.waitForSelector(`#${id} .how-to-attach`);
      }
      assert.match((await page.textContent(".licences")) ?? "", /@codemirror\/view/);
    });

    it("shows the job with a failed rack beside the healthy one", async () => {
      const rack = csvRows(space.read("out/cables.csv"))[0].a_rack;
      const { failures: [failure] = [] } = space.json<Failures>(
        `failures spec.yaml --collective all_reduce --fail rack=${rack}`,
      );
      await page.click(`#floor-${rack}`);
      await assertShows(page, "#failed-busbw :is(.figure-label, .figure-value)", [
        failure.restart.gpus,
        failure.restart.results[0].busbw_GBps,
      ]);
      await assertShows(page, "#busbw .figure-value", [
        built.curves[0].results.at(-1)?.busbw_GBps ?? 0,
      ]);
      await page.waitForSelector(`[data-rack=${rack}] .mount.floor-failed`);
      await page.locator(".floor-plan").press("Enter");
      await page.waitForSelector("#failed-busbw", { state: "detached" });

      await page.locator('[data-link^="leaf01:"]').first().dispatchEvent("click");
      await page.waitForSelector('[aria-label^="Repair leaf01:"]');
      const cables = csvRows(space.read("out/cables.csv")).filter(
        (row) => row.a_device === "gpu001",
      );
      for (const leafRack of new Set(cables.map((row) => row.b_rack)))
        await page.click(`#floor-${leafRack}`);
      await page.getByLabel("Row of racks").selectOption("0");
      await page.locator(".mount.floor-cut-off", { hasText: "gpu001" }).waitFor();
      await page.waitForSelector('.cut-off[data-device="gpu001"]');
      await page.waitForSelector('.down[data-device="leaf01"]');
    });
  });
});
