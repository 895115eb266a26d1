import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Failure, type ToolProps } from "./notices";

const OUTPUTS = [
  ["report.html", "One offline page, with the dropped files"],
  ["design.json", "Tiers, ports, power and cost"],
  ["devices.csv", "Every server and switch"],
  ["links.csv", "Every link, with its addresses"],
  ["cables.csv", "Every cable, with its length and label"],
  ["bom.csv", "The bill of materials"],
  ["configs.tar", "Every device's config"],
] as const;

// The browser reads the address some time after the click.
const ADDRESS_LIFE_MS = 60_000;

function save(name: string, content: Blob): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), ADDRESS_LIFE_MS);
}

export function DownloadsView({ explorer }: ToolProps): JSX.Element {
  const [error, setError] = useState<string>();
  const specName = /[^/]+\.(ya?ml|json)$/i.exec(explorer.start.file)?.[0] ?? "spec.yaml";
  const download = (name: string): void => {
    setError(undefined);
    explorer.output(name).then(
      (content) => save(name, content),
      (cause: Error) => setError(`${name}: ${cause.message}`),
    );
  };
  return (
    <div class="card">
      <ul class="live-downloads">
        <li>
          <button onClick={() => save(specName, new Blob([explorer.draft.peek()]))}>
            {specName}
          </button>
          <span class="detail">The spec as you have edited it</span>
        </li>
        {OUTPUTS.map(([name, what]) => (
          <li key={name}>
            <button onClick={() => download(name)}>{name}</button>
            <span class="detail">{what}</span>
          </li>
        ))}
      </ul>
      <p class="detail">
        The outputs are those of <code>railfab build</code> for the last good design, without the
        faults.
      </p>
      <Failure message={error} />
    </div>
  );
}
