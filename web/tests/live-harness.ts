// Starts `railfab serve` on a free port, in a folder of its own.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const SPEC = `# Two stripes.
name: pod   # the title
servers: {count: 8, gpus: 2, nics: 2, nic_speed: 400G}  # small
backend:
  topology: rail-optimized
  switch: {ports: 8, speed: 400G}
`;

/** Quick to design, and slow to predict. */
export const SLOW_SPEC =
  "servers: {count: 256, gpus: 8}\nbackend: {switch: {ports: 64, speed: 400G}}\n";

export interface Outcome {
  code: number;
  out: string;
}

export interface Served {
  url: string;
  port: number;
  folder: string;
  /** Runs another command in that folder. */
  run(...words: string[]): Promise<Outcome>;
  /** Presses Ctrl-C. */
  stop(): Promise<Outcome>;
}

export async function serve(files: Record<string, string>, ...flags: string[]): Promise<Served> {
  const railfab = process.env.RAILFAB;
  if (!railfab) throw new Error("set RAILFAB to the path of the railfab binary");
  const folder = mkdtempSync(join(tmpdir(), "railfab-live-"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const server = spawn(railfab, ["serve", "spec.yaml", "--port", "0", "--json", ...flags], {
    cwd: folder,
    stdio: ["ignore", "pipe", "inherit"],
  });
  process.on("exit", () => server.kill());
  let out = "";
  server.stdout.on("data", (piece) => (out += piece));
  const ended = once(server, "close");
  await Promise.race([once(server.stdout, "data"), ended]);
  const { url, port } = JSON.parse(out) as Served;
  if (!url) throw new Error(out);
  return {
    url,
    port,
    folder,
    run: (...words) =>
      new Promise((resolve) => {
        execFile(railfab, words, { cwd: folder, maxBuffer: Infinity }, (error, stdout) =>
          resolve({ code: Number(error?.code ?? 0), out: stdout }),
        );
      }),
    async stop() {
      server.kill("SIGINT");
      const [code] = await ended;
      rmSync(folder, { recursive: true, force: true });
      return { code, out };
    },
  };
}
