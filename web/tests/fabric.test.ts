// The fabric and the server, offline and live, against the command line's own answers.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import type { Browser, Locator, Page } from "playwright-core";
import type { Trace } from "../src/fabric/data";
import { launchBrowser, openPage, Workspace } from "./harness";
import { serve } from "./live-harness";

const example = (name: string): string =>
  readFileSync(new URL(`../../examples/${name}`, import.meta.url), "utf8");

// The backend has five leaves, each with one link to each of four spines.
const RAILS = `servers: {count: 8, gpus: 2, nics: 2, nic_speed: 400G, gpus_per_pcie_switch: 1, numa_nodes: 2}
backend: {topology: rail-optimized, switch: {ports: 8, speed: 400G}}
storage: {switch: {ports: 16, speed: 100G}, nics: 1, nodes: 2}
frontend: {shared_with: backend, nodes: 1}
`;
const work = new Workspace({
  "rails.yaml": RAILS,
  "srv6.yaml": example("srv6.yaml"),
  "spray.yaml": RAILS.replace("rail-optimized", "rail-optimized, load_balancing: srv6-spray"),
  "custom.yaml": example("custom.yaml"),
  "custom-links.csv": example("custom-links.csv"),
  "planes.yaml": `servers: {count: 6, gpus: 2, nic_speed: 400G}
backend: {topology: fat-tree, switch: {ports: 8, speed: 200G}, planes: 2}`,
  "torus.yaml": `servers: {count: 4, gpus: 3, nic_speed: 400G, scale_up: {gpus: 1}}
backend: {topology: torus, torus: {shape: 3x4}}`,
  "dragonfly.yaml": `servers: {count: 3, gpus: 2, nic_speed: 200G}
backend: {topology: dragonfly, switch: {ports: 4, speed: 200G}}`,
  "rail-only.yaml": `servers: {count: 3, gpus: 2, nic_speed: 400G}
backend: {topology: rail-only, switch: {ports: 4, speed: 400G}}`,
  "pods.yaml": `servers: {count: 300, gpus: 1, nic_speed: 400G}
backend: {topology: fat-tree, switch: {ports: 16, speed: 400G}}`,
});

let browser: Browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

async function onPage(url: string, check: (page: Page) => Promise<void>): Promise<void> {
  const { page, problems } = await openPage(browser, url);
  page.setDefaultTimeout(20_000);
  await page.locator(".fabric-picture svg").waitFor();
  await check(page);
  assert.deepEqual(problems, []);
  await page.close();
}

const built = new Set<string>();
function onReport(name: string, check: (page: Page) => Promise<void>): Promise<void> {
  if (!built.has(name)) work.json(`build ${name}.yaml -o ${name} --trials 1`);
  built.add(name);
  return onPage(work.url(`${name}/report.html`), check);
}

const gpu = (page: Page, label: string): Locator => page.locator(`[data-gpu="${label}"]`);
const device = (page: Page, name: string): Locator => page.locator(`[data-device="${name}"]`);
const press = (page: Page, name: string): Promise<void> =>
  page.locator(".fabric").getByRole("button", { name, exact: true }).first().click();
const shows = (page: Page, selector: string, hasText: string | RegExp): Promise<void> =>
  page.locator(selector, { hasText }).first().waitFor();

async function enter(page: Page, label: string, text: string): Promise<void> {
  await page.locator(".fabric").getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
}

function rowsOf(table: Locator): Promise<string[][]> {
  return table
    .locator("tbody tr")
    .evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent)));
}

async function assertPathIs(page: Page, command: string, domain?: string): Promise<void> {
  const { from, to, routes } = work.json<Trace>(`trace ${command}`);
  const route = routes.find((one) => !domain || one.domain === domain);
  assert.ok(route, command);
  const panel = `#fabric-path[aria-busy=false] [data-route="${route.domain}"]`;
  await shows(page, `${panel} tbody tr:first-child`, `${from} →`);
  await shows(page, `${panel} tbody tr:last-child`, new RegExp(`→ ${to}`));
  assert.deepEqual(
    (await rowsOf(page.getByLabel("Hops", { exact: true }))).map(([kind, where, detail, ns]) => [
      kind,
      where,
      Number(/(\d+) next hops/.exec(detail)?.[1] ?? 1),
      /[\da-f]*:[\da-f:]+/.exec(detail)?.[0],
      Number(ns.replace(",", "")),
    ]),
    route.hops.map((hop) => [
      hop.kind,
      hop.to ? `${hop.from} → ${hop.to}` : hop.from,
      hop.next_hops ?? 1,
      hop.srv6?.destination,
      Math.round(hop.latency_ns),
    ]),
    command,
  );
  await shows(page, `${panel} strong`, `${((route.latency_ns ?? 0) / 1000).toFixed(2)} µs`);
  if (route.sids.length > 0) await shows(page, `${panel} code`, route.sids.join(" "));
}

async function assertNothingOverlaps(page: Page): Promise<void> {
  const boxes = await page
    .locator(".fabric-picture :is(.device, .closed) > .body, .fabric-picture .bar rect")
    .evaluateAll((all) => all.map((one) => one.getBoundingClientRect().toJSON() as DOMRect));
  assert.ok(boxes.length > 1);
  boxes.forEach((a, index) => {
    const overlaps = (b: DOMRect): boolean =>
      a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    assert.equal(boxes.slice(index + 1).find(overlaps), undefined);
  });
}

for (const name of ["rails", "srv6", "custom", "planes", "torus", "dragonfly", "rail-only"]) {
  test(`${name}: every GPU is drawn, and paths are those of trace`, () =>
    onReport(name, async (page) => {
      const { gpus } = work.json<{ gpus: number }>(`design ${name}.yaml`);
      assert.equal(await page.locator("[data-gpu]").count(), gpus);
      await assertNothingOverlaps(page);
      for (const [from, to] of [
        [0, gpus - 1],
        [gpus - 2, 1],
        [3, 2],
      ]) {
        await enter(page, "From", String(from));
        await enter(page, "To", String(to));
        await assertPathIs(page, `${name}.yaml ${from} ${to}`);
      }
    }));
}

test("two clicks give the path in each domain, and the micro-SIDs that SRv6 would use", () =>
  onReport("rails", async (page) => {
    await gpu(page, "gpu001:0").click();
    await gpu(page, "gpu008:1").click();
    const pair = "rails.yaml gpu001:0 gpu008:1";
    await assertPathIs(page, pair, "backend");
    assert.equal(await page.locator(".wire.path").count(), 4);
    const [steered] = work.json<Trace>(`trace ${pair} --lb srv6`).routes;
    await shows(page, ".fabric-sids code", steered.sids.join(" "));
    for (const domain of ["storage", "frontend"]) {
      await press(page, domain);
      await assertPathIs(page, pair, domain);
      await device(page, `${domain}01`).waitFor();
    }
    await press(page, "storage");
    await shows(page, '[data-device="storage-leaf01"] text', "storage-leaf01");
    await enter(page, "Name", "leaf01");
    await page.locator('[data-details="storage-leaf01"]').waitFor();
    await shows(page, "#link-load h3", "backend");
    await press(page, "scale-up");
    await page.locator('[data-frame="domain 7"]').waitFor();
    await enter(page, "To", "gpu001:0");
    await shows(page, "#fabric-path", "both ends are");
    for (const absent of ["16", "gpu002:2", "gpu009:0"]) {
      await enter(page, "To", absent);
      await shows(page, "#fabric-path", `There is no GPU '${absent}'`);
    }
  }));

test("the report says when it has only one of several equal paths", () =>
  onReport("spray", async (page) => {
    await gpu(page, "gpu001:0").click();
    await gpu(page, "gpu008:1").click();
    await shows(page, "[data-several]", "one of several equal paths");
  }));

test("a device shows the ports of links.csv and the config that build wrote", () =>
  onReport("rails", async (page) => {
    for (const [name, file] of [
      ["leaf02", "frr.conf"],
      ["gpu003", "netplan.yaml"],
    ]) {
      await device(page, name).click({ position: { x: 8, y: 5 } });
      const panel = page.locator(`[data-details="${name}"]`);
      const config = work.read(`rails/configs/${name}/${file}`);
      assert.equal(await panel.locator("pre").textContent(), config);
      const cabled = work
        .read("rails/links.csv")
        .split("\n")
        .map((line) => line.split(","))
        .flatMap(([, a, aPort, b, bPort]) => [
          ...(a === name ? [`${aPort} ${b}:${bPort}`] : []),
          ...(b === name ? [`${bPort} ${a}:${aPort}`] : []),
        ]);
      const rows = await rowsOf(panel);
      assert.deepEqual(rows.map(([port, to]) => `${port} ${to}`).sort(), cabled.sort());
      assert.match(rows[0][3], /\/31$/);
      assert.ok(config.includes(rows[0][3]));
    }
  }));

test("pods open into devices and devices into ports, also by keyboard", () =>
  onReport("pods", async (page) => {
    assert.equal(await page.locator("[data-frame]").count(), Math.ceil(300 / 64));
    assert.equal(await page.locator("[data-device]").count(), 0);
    await assertNothingOverlaps(page);
    const { width, height } = page.viewportSize() ?? { width: 0, height: 0 };
    await page.setViewportSize({ width: 380, height });
    await page.locator(".fabric-picture svg").evaluate(async (svg: SVGSVGElement) => {
      while (svg.viewBox.baseVal.width > 380) await new Promise(requestAnimationFrame);
    });
    await shows(page, '[data-frame="pod 1"] .contents text', "64");
    await page.locator('[data-frame="pod 1"]').click();
    await shows(page, ".row-label", "cores");
    await page.setViewportSize({ width, height });
    await gpu(page, "gpu065:0").click();
    await assertNothingOverlaps(page);
    assert.equal(await page.locator("[data-port]").count(), 0);

    await page.locator(".fabric-picture svg").press("-");
    await page.locator('[data-frame="pod 4"]').click();
    await gpu(page, "gpu300:0").click();
    await assertPathIs(page, "pods.yaml gpu065:0 gpu300:0");
    assert.equal(await page.locator("[data-several]").count(), 0);

    await enter(page, "Name", "leaf33");
    await page.locator('[data-port="leaf33:swp16"]').waitFor();
    await page.locator(".fabric-picture svg").press("0");
    await page.locator("[data-port]").first().waitFor({ state: "detached" });
  }));

test("each heat map's busiest link takes as long as simulate says the flows do", () =>
  onReport("rails", async (page) => {
    const flows = Array.from({ length: 16 }, (_, rank) => `${rank},${(rank + 9) % 16},1G`);
    work.write("shift.csv", ["src,dst,bytes", ...flows].join("\n"));
    for (const balancer of ["ecmp", "srv6", "spray"]) {
      const { results } = work.json<{ results: { time_us: number }[] }>(
        `simulate rails.yaml --flows shift.csv --lb ${balancer} --trials 1`,
      );
      const shown = await page.locator(`[data-balancer=${balancer}] strong`).innerText();
      // The flows also wait some microseconds for switches and cables.
      assert.ok(Math.abs(parseFloat(shown) - results[0].time_us / 1000) < 0.05, shown);
    }
    // Spraying is even, so it has the scale's first colour and none hotter.
    const hot = 'path:is([style*="heat-3"], [style*="heat-4"], [style*="heat-5"])';
    assert.equal(await page.locator(`[data-balancer=spray] ${hot}`).count(), 0);
    assert.notEqual(await page.locator(`[data-balancer=ecmp] ${hot}`).count(), 0);
    await page.locator("[data-balancer=ecmp] svg").hover({ position: { x: 2, y: 2 } });
    await shows(page, "[data-balancer=ecmp] figcaption", /leaf01, link 1: [\d.]+ ms/);
  }));

test("a fabric without spines says why it has no heat map", () =>
  onReport("rail-only", (page) => shows(page, "#link-load", "no links between switches")));

test("GPUDirect works between a GPU and a NIC on one PCIe switch only", () =>
  onReport("rails", async (page) => {
    await press(page, "GPU 1");
    await shows(page, ".server-verdict", "No GPUDirect");
    await shows(page, ".server-verdict", "memory of NUMA node 1 → NUMA node 0");
    await shows(page, ".server-verdict", "GPU 1 should use nic1");
    await press(page, "nic1");
    await shows(page, ".server-verdict", "GPUDirect worksGPU 1 → PCIe switch 1 → nic1");
  }));

test("live, sessions, next hops, paths and load follow a failed switch, link and rack", async () => {
  const served = await serve({ "spec.yaml": RAILS });
  await onPage(served.url, async (page) => {
    const sessions = (text: string): Promise<void> =>
      shows(page, '.fabric-routing [data-fact="BGP sessions up"] dd', new RegExp(`^${text}$`));
    await sessions("20 of 20");
    await gpu(page, "gpu001:0").click();
    await gpu(page, "gpu008:0").click();
    await assertPathIs(page, "rails.yaml 0 14");

    const offer = page.locator(".fabric-offer button");
    await device(page, "spine01").click();
    await offer.click();
    await sessions("15 of 20");
    await page.locator('.down[data-device="spine01"]').waitFor();
    await shows(page, "[aria-label=Hops]", "3 next hops");
    await assertPathIs(page, "rails.yaml 0 14 --fail spine01");
    await page.locator("[data-balancer=spray] .heat-down").waitFor();
    await offer.click();
    await sessions("20 of 20");

    await device(page, "leaf02").click();
    await offer.click();
    await page.locator('.nic-down[data-gpu="gpu001:1"]').waitFor();
    assert.equal(await page.locator(".gpu.nic-down").count(), 4);
    assert.equal(await page.locator(".wire.near").count(), 0);
    await offer.click();
    await sessions("20 of 20");

    await enter(page, "Name", "leaf01");
    await page.locator('[data-port="leaf01:swp5"]').click({ position: { x: 4, y: 4 } });
    await sessions("19 of 20");
    await shows(page, "[aria-label='Next hops']", "3 next hops to 4 leaves, 4 when healthy");
    await press(page, "Restore link");
    await sessions("20 of 20");

    await page.locator("#fabric-device").getByText("Fail rack").click();
    await shows(page, '[data-fact="Role"]', "leaf, failed");
  }).finally(() => served.stop());
});
