// The server's guards and limits, without a browser.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { type Served, serve, SLOW_SPEC, SPEC } from "./live-harness";

const PRICED = `${SPEC}catalog: {prices: prices.csv}\n`;
const PRICES = readFileSync(new URL("../../examples/prices.csv", import.meta.url), "utf8");
let served: Served;

before(async () => {
  served = await serve({ "spec.yaml": PRICED, "prices.csv": PRICES, "other.csv": PRICES });
});
after(() => served.stop());

async function exchange(...lines: string[]): Promise<string> {
  const socket = connect(served.port, "127.0.0.1");
  let reply = "";
  socket.on("data", (piece) => (reply += piece)).on("error", () => undefined);
  socket.write(lines.join("\r\n"));
  await new Promise((resolve) => socket.on("close", resolve));
  return reply;
}

async function statusOf(...head: string[]): Promise<number> {
  return Number((await exchange(...head, "", "")).split(" ")[1]);
}

interface Dropped {
  name: string;
  text: string;
}

// Written out, since Node 18's FormData is not encoded as a browser's is.
function post(
  name: string,
  details: unknown,
  signal?: AbortSignal,
  file?: Dropped,
): Promise<Response> {
  const part = (disposition: string, text: string): string =>
    `--part\r\nContent-Disposition: form-data; ${disposition}\r\n\r\n${text}\r\n`;
  const body =
    part('name="details"', typeof details === "string" ? details : JSON.stringify(details)) +
    (file ? part(`name="dropped"; filename="${file.name}"`, file.text) : "") +
    "--part--\r\n";
  const headers = { "Content-Type": "multipart/form-data; boundary=part" };
  return fetch(`${served.url}internal/${name}`, { method: "POST", headers, body, signal });
}

// eslint-disable-next-line @typescript-eslint/no-explicit-any
async function ask(name: string, details: unknown, file?: Dropped): Promise<any> {
  const text = await (await post(name, details, undefined, file)).text();
  return JSON.parse(text.replaceAll(/^\{"(task|bytes)":.*\n/gm, ""));
}

test("it listens on 127.0.0.1 alone", () => {
  const port = served.port.toString(16).toUpperCase().padStart(4, "0");
  const listening = new RegExp(`(\\w+):${port} \\w+:0000 0A`, "g");
  const sockets = readFileSync("/proc/net/tcp", "utf8");
  assert.deepEqual(
    [...sockets.matchAll(listening)].map((row) => row[1]),
    ["0100007F"],
  );
});

test("the Host is a name of loopback, on any port", async () => {
  for (const host of [`127.0.0.1:${served.port}`, "LOCALHOST:9000", "localhost", "[::1]:9000"]) {
    assert.equal(await statusOf("HEAD / HTTP/1.1", `Host: ${host}`), 200, host);
  }
  for (const host of ["site.test", "localhost.site.test:80", "127.0.0.1:80@site.test", ":80"]) {
    assert.equal(await statusOf("GET / HTTP/1.1", `Host: ${host}`), 403, host);
  }
  assert.equal(await statusOf("GET / HTTP/1.0"), 403);
  assert.equal(await statusOf("GET / HTTP/1.1", "Host: localhost", "Host: site.test"), 403);
});

test("the Origin is the page's own, also through a forwarded port", async () => {
  const head = ["POST /internal/live-start HTTP/1.1", "Host: localhost:9000", "Content-Length: 0"];
  assert.equal(await statusOf(...head, "Origin: http://localhost:9000"), 200);
  for (const origin of ["http://localhost:9001", "http://site.test:9000", "null"]) {
    assert.equal(await statusOf(...head, `Origin: ${origin}`), 403, origin);
  }
});

test("the body of a refused request is not taken for another request", async () => {
  const body = "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n";
  const head = ["POST /internal/live-start HTTP/1.1", "Host: site.test"];
  const reply = await exchange(...head, `Content-Length: ${body.length}`, "", body);
  assert.deepEqual(reply.match(/^HTTP\/1.1 \d+/gm), ["HTTP/1.1 403"]);
});

test("a body has a known size, within the limit", async () => {
  const head = ["POST /internal/live-check HTTP/1.1", "Host: localhost"];
  assert.equal(await statusOf(...head, `Content-Length: ${2 ** 26 + 1}`), 413);
  assert.equal(await statusOf(...head, `Content-Length: ${"9".repeat(30)}`), 413);
  assert.equal(await statusOf(...head, "Transfer-Encoding: chunked"), 411);
  assert.equal(await statusOf(...head, "Content-Length: 9", "Content-Encoding: gzip"), 411);
  assert.equal(await statusOf("PUT / HTTP/1.1", "Host: localhost"), 405);
});

test("no path leads to a file", async () => {
  for (const path of ["/spec.yaml", "/../spec.yaml", join(served.folder, "other.csv")]) {
    assert.equal(await statusOf(`GET ${path} HTTP/1.1`, "Host: localhost"), 404, path);
  }
});

test("an edit may name only the starting spec's files", async () => {
  const naming = (name: string): unknown => ({ spec: PRICED.replace("prices.csv", name) });
  assert.equal((await ask("live-check", naming("./prices.csv"))).servers, 8);
  for (const name of ["other.csv", "missing.csv", "spec.yaml", join(served.folder, "other.csv")]) {
    const [{ code, line }] = (await ask("live-check", naming(name))).errors;
    assert.deepEqual({ code, line }, { code: "file_not_served", line: 7 }, name);
  }
  const bySet = await ask("live-check", { spec: SPEC, set: ["catalog.prices=other.csv"] });
  assert.equal(bySet.errors[0].code, "file_not_served");
});

test("a dropped log is quoted from what was sent, and not from the file of its name", async () => {
  const log = readFileSync(
    new URL("../../tests/analysis/evidence/outputs/ibstat.txt", import.meta.url),
  );
  writeFileSync(join(served.folder, "ibstat.txt"), "on the disk\n".repeat(50));
  const details = { spec: SPEC, query: { against: "nothing" } };
  const answer = JSON.stringify(
    await ask("live-diagnosis", details, { name: "ibstat.txt", text: log.toString() }),
  );
  assert.match(answer, /"text":"State: Down"/);
  assert.doesNotMatch(answer, /on the disk/);
});

test("too much work is refused", async () => {
  const huge = SPEC.replace("count: 8", "count: 131073");
  const [{ cause, line }] = (await ask("live-check", { spec: huge })).errors;
  assert.deepEqual(
    [cause, line],
    ["that makes 262,146 GPUs, and an edit may have up to 262,144", 3],
  );
  for (const [name, details] of [
    [
      "live-check",
      { spec: SPEC.replace("count: 8, gpus: 2, nics: 2", "count: 99999, gpus: 1, nics: 64") },
    ],
    ["live-check", { spec: SPEC + "#".repeat(2 ** 20) }],
    ["live-check", { spec: SPEC, faults: Array(1001).fill("leaf01") }],
    ["live-growth", { spec: SPEC, query: { servers: "131073" } }],
  ] as const) {
    assert.equal((await ask(name, details)).errors[0].code, "limit");
  }
});

test("a malformed question gets an error", async () => {
  for (const details of ["", "[]", '{"spec": 1}', `{"spec": ${"[".repeat(100_000)}`]) {
    assert.equal((await ask("live-check", details)).errors[0].code, "usage");
  }
  assert.equal((await ask("live-growth", { spec: SPEC })).errors[0].code, "usage");
  assert.match((await ask("no-such-part", { spec: SPEC })).errors[0].cause, /no-such-part/);
});

interface LongRun {
  leave(): void;
  /** Whether a line of progress that matches comes before the answer does. */
  reports(pattern: RegExp): Promise<boolean>;
}

async function longRun(): Promise<LongRun> {
  const controller = new AbortController();
  const { body } = await post("predictions", { spec: SLOW_SPEC }, controller.signal);
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  return {
    leave: () => controller.abort(),
    async reports(pattern) {
      for (;;) {
        const { value = "" } = (await reader?.read()) ?? {};
        if (!/^(\{"task".*\n)+$/.test(value)) return false;
        if (pattern.test(value)) return true;
      }
    },
  };
}

test("a seventh run waits, until a closed connection stops another", async () => {
  const computing = /"task":"(?!waiting|")/;
  await ask("live-check", { spec: SLOW_SPEC });
  const first = await Promise.all(Array.from({ length: 5 }, longRun));
  const sixth = await longRun();
  for (const run of [...first, sixth]) assert.ok(await run.reports(computing));
  const seventh = await longRun();
  assert.ok(await seventh.reports(/waiting for other runs/));
  // Left alone, the sixth would end last.
  sixth.leave();
  assert.ok(await seventh.reports(computing));
  for (const run of first) assert.ok(await run.reports(computing), "it ran to its end");
  for (const run of [...first, seventh]) run.leave();
});

test("a taken port, a bad port and a bad spec end the command", async () => {
  for (const [code, ...flags] of [
    [3, "--port", String(served.port)],
    [2, "--port", "65536"],
    [2, "--port", "0", "--set", "servers.count=0"],
  ] as const) {
    const outcome = await served.run("serve", "spec.yaml", "--json", ...flags);
    assert.deepEqual([outcome.code, JSON.parse(outcome.out).errors.length], [code, 1]);
  }
});

test("Ctrl-C ends it while a browser holds a connection, and leaves one document", async () => {
  const own = await serve({ "spec.yaml": SPEC });
  const idle = connect(own.port, "127.0.0.1").on("error", () => undefined);
  await once(idle, "connect");
  const { code, out } = await own.stop();
  idle.destroy();
  assert.equal(code, 130);
  assert.deepEqual(JSON.parse(out), { url: `http://127.0.0.1:${own.port}/`, port: own.port });
});
