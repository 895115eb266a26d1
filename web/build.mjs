// Writes the two self-contained pages: the report, whose data marker railfab fills in, and the
// live page.
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = dirname(fileURLToPath(import.meta.url));

async function bundle(entry) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    minify: true,
    metafile: true,
    write: false,
    outdir: "out",
  });
  const text = (extension) => outputFiles.find(({ path }) => path.endsWith(extension)).text;
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  return { script: text(".js"), style: text(".css"), inputs };
}

function licenceNotice(packageFolder) {
  const folder = join(root, packageFolder);
  const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  if (!licence) throw new Error(`${name} is bundled but has no licence file`);
  return `${name} ${version}\n\n${readFileSync(join(folder, licence), "utf8").trim()}`;
}

function licenceNotices(inputs) {
  const folders = inputs.flatMap((path) => path.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
  return [...new Set(folders)].sort().map(licenceNotice).join("\n\n\n");
}

function escapeHtml(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}

function hash(text) {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

// Only the bundled script may run, and only the live page may fetch, from its own server. Its
// editor writes style sheets of its own.
function securityPolicy({ script, style }, isLive) {
  const rest = isLive ? "'unsafe-inline'; connect-src 'self'" : hash(style);
  return `default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; script-src ${hash(script)}; style-src ${rest}`;
}

function page(bundled, isLive) {
  const data = '<script id="report-data" type="application/json">@REPORT_DATA@</script>';
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${securityPolicy(bundled, isLive)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>railfab</title>
<style>${bundled.style}</style>
</head>
<body>
<div id="app"></div>
<noscript>This page needs JavaScript to draw itself.</noscript>
<footer class="licences"><details><summary>Third-party licences</summary><pre>${escapeHtml(licenceNotices(bundled.inputs))}</pre></details></footer>
${isLive ? "" : data}
<script>${bundled.script}</script>
</body>
</html>
`;
}

async function writePage(file, entry, isLive) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, page(await bundle(entry), isLive));
}

const [reportFile, liveFile, ...extra] = process.argv.slice(2);
if (!liveFile || extra.length > 0) {
  process.stderr.write("usage: node build.mjs REPORT.html LIVE.html\n");
  process.exit(2);
}
await writePage(reportFile, "src/main.tsx", false);
await writePage(liveFile, "src/live/main.tsx", true);
