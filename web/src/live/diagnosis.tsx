import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { bytes, counted, decimal } from "../format";
import { usePart } from "../use-part";
import type { Explorer } from "./explorer";
import { Diagnostics, Failure, Notice, placeOf, Remark } from "./notices";
import type { Severity, ToolProps } from "./notices";
import type { Diagnostic } from "./wire";

interface Finding {
  code: string;
  severity: Severity;
  message: string;
  where: { device: string | null; port: string | null };
  evidence: { file: string; line: number | null; text: string }[];
  fix: string;
  next_test: string | null;
  follows_from: string | null;
  cost: { servers: number; healthy_busbw_GBps: number; busbw_GBps: number } | null;
}

interface Diagnosis {
  findings: Finding[];
  outputs: Record<string, number>;
  unrecognised_files: string[];
}

interface Answer {
  /** One for each dropped file: null unless the page's charts can show it. */
  attachment_kinds: (string | null)[];
  diagnosis: Diagnosis | null;
  errors: Diagnostic[];
  warnings: Diagnostic[];
}

const FINDINGS_AT_ONCE = 20;
// A request also carries the spec, which may have 1 MiB and doubles at worst when quoted.
const ROOM_FOR_SPEC = 4 << 20;
const dropRefusal = signal<string | undefined>(undefined);

// Each is copied, since a browser cannot send a file that has changed since it was dropped.
async function addFiles(explorer: Explorer, added: File[]): Promise<void> {
  const kept = explorer.dropped.peek().filter(({ name }) => added.every((f) => f.name !== name));
  const most = explorer.start.most_request_bytes - ROOM_FOR_SPEC;
  dropRefusal.value = undefined;
  if ([...kept, ...added].reduce((sum, { size }) => sum + size, 0) > most) {
    dropRefusal.value = `These files are over ${bytes(most)} in all. Use railfab diagnose for them.`;
    return;
  }
  try {
    const copies = added.map(async (file) => new File([await file.arrayBuffer()], file.name));
    explorer.setDropped([...kept, ...(await Promise.all(copies))]);
  } catch {
    dropRefusal.value = "That cannot be read. For a folder, drop the files inside it.";
  }
}

/** A file may be dropped anywhere on the page. */
export function watchForDrops(explorer: Explorer): void {
  const take = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type !== "drop") return;
    void addFiles(explorer, [...event.dataTransfer.files]);
    location.hash = "diagnose";
    document.getElementById("diagnose")?.scrollIntoView();
  };
  addEventListener("dragover", take, { capture: true });
  addEventListener("drop", take, { capture: true });
}

function FindingNotice({ finding }: { finding: Finding }): JSX.Element {
  const { where, cost } = finding;
  const place = [where.device, where.port].filter(Boolean).join(":");
  const loss =
    cost &&
    `${decimal(cost.busbw_GBps)} GB/s in place of ${decimal(cost.healthy_busbw_GBps)}, ` +
      `for an all-reduce on ${counted(cost.servers, "server")}`;
  return (
    <Notice severity={finding.severity} place={[place, finding.code].filter(Boolean).join(" · ")}>
      <p class="live-cause">{finding.message}</p>
      {finding.evidence.map((quote, index) => (
        <pre key={index}>{`${placeOf(quote)}: ${quote.text}`}</pre>
      ))}
      <Remark label="Likely from" text={finding.follows_from} />
      <Remark label="Predicted cost" text={loss} />
      <Remark label="Fix" text={finding.fix === "nothing" ? "" : finding.fix} />
      <Remark label="Next test" text={finding.next_test} />
    </Notice>
  );
}

function Findings({ findings, outputs, unrecognised_files }: Diagnosis): JSX.Element {
  const [shown, setShown] = useState(FINDINGS_AT_ONCE);
  return (
    <>
      <p class="live-verdict">
        Read {Object.keys(outputs).join(", ")}.{" "}
        {findings.some(({ severity }) => severity !== "info")
          ? "The likeliest root cause comes first."
          : "No fault shows in this evidence."}
      </p>
      <Remark label="Nothing is recognised in" text={unrecognised_files.join(", ")} />
      <div role="group" aria-label="Findings">
        {findings.slice(0, shown).map((finding, index) => (
          <FindingNotice key={index} finding={finding} />
        ))}
      </div>
      {findings.length > shown && (
        <button onClick={() => setShown(findings.length)}>
          Show all {counted(findings.length, "finding")}
        </button>
      )}
    </>
  );
}

function Result({ explorer, against }: ToolProps & { against: string }): JSX.Element {
  const { data, error, isLoading } = usePart<Answer>(explorer, "live-diagnosis", { against });
  const [attached, setAttached] = useState<File[]>([]);
  useEffect(() => {
    if (!data) return;
    const files = explorer.dropped.peek().filter((_, index) => data.attachment_kinds[index]);
    setAttached(files);
    explorer.attach(files);
  }, [data]);
  return (
    <div class="live-result" aria-busy={isLoading}>
      <Failure message={error} />
      <Remark label="Added to the charts" text={attached.map(({ name }) => name).join(", ")} />
      <Diagnostics severity="error" list={data?.errors ?? []} />
      {data?.diagnosis && <Findings {...data.diagnosis} />}
      <Diagnostics severity="warning" list={data?.warnings ?? []} />
    </div>
  );
}

export function DiagnosisView({ explorer }: ToolProps): JSX.Element {
  const [usesDesign, setUsesDesign] = useState(true);
  const picker = useRef<HTMLInputElement>(null);
  const files = explorer.dropped.value;
  const onPick = ({ currentTarget: input }: { currentTarget: HTMLInputElement }): void => {
    void addFiles(explorer, [...(input.files ?? [])]);
    input.value = "";
  };
  return (
    <div class="card">
      <div class="live-drop live-control">
        <p>
          Drop logs here: nccl-tests, NCCL_DEBUG, ibstat, LLDP or any other that{" "}
          <code>railfab diagnose</code> reads. Measured bandwidth joins the charts, and so does the
          JSON of a packet run, <code>explore</code> or <code>commission</code>.
        </p>
        <input type="file" multiple hidden ref={picker} onChange={onPick} />
        <button onClick={() => picker.current?.click()}>Choose files</button>
        <label>
          <input type="checkbox" checked={usesDesign} onChange={() => setUsesDesign(!usesDesign)} />{" "}
          They come from this design's cluster
        </label>
      </div>
      <ul class="live-chips">
        {files.map((file, index) => (
          <li key={index}>
            <button
              aria-label={`Remove ${file.name}`}
              onClick={() => explorer.setDropped(files.filter((one) => one !== file))}
            >
              {file.name} <span aria-hidden="true">×</span>
            </button>
          </li>
        ))}
      </ul>
      <Failure message={dropRefusal.value} />
      {files.length > 0 && (
        <Result explorer={explorer} against={usesDesign ? "design" : "nothing"} />
      )}
    </div>
  );
}
