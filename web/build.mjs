// Writes the report's template, one self-contained HTML file. railfab fills in its data marker.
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
  });
  const [output] = Object.values(metafile.outputs);
  return { text: outputFiles[0].text, inputs: Object.keys(output.inputs) };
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

// Only the bundled script and style may run, and nothing may be fetched.
function securityPolicy(script, style) {
  const hash = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  return `default-src 'none'; script-src ${hash(script)}; style-src ${hash(style)}; base-uri 'none'; form-action 'none'`;
}

function page(script, style, notices) {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${securityPolicy(script, style)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>railfab report</title>
<style>${style}</style>
</head>
<body>
<main id="report"><noscript>This report needs JavaScript to draw itself. It works offline.</noscript></main>
<footer><details><summary>Third-party licences</summary><pre>${escapeHtml(notices)}</pre></details></footer>
<script id="report-data" type="application/json">@REPORT_DATA@</script>
<script>${script}</script>
</body>
</html>
`;
}

const [outFile, ...extra] = process.argv.slice(2);
if (!outFile || extra.length > 0) {
  process.stderr.write("usage: node build.mjs OUTFILE\n");
  process.exit(2);
}
const script = await bundle("src/main.ts");
const style = await bundle("src/styles/index.css");
mkdirSync(dirname(outFile), { recursive: true });
writeFileSync(outFile, page(script.text, style.text, licenceNotices(script.inputs)));
