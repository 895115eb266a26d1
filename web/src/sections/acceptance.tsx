import type { JSX } from "preact";
import { type Attached, type Gate, useAttached } from "../attachment-data";
import * as format from "../format";
import { HowToAttach, Loaded, type ViewProps } from "../widgets";

const MARKS = new Map([
  ["passed", ["✓", "good"]],
  ["accepted", ["✓", "good"]],
  ["failed", ["✕", "bad"]],
  ["not_accepted", ["✕", "bad"]],
]);

function Status({ status }: { status: string }): JSX.Element {
  const [mark, tone] = MARKS.get(status) ?? ["!", "warning"];
  return (
    <span class={`gate-status status-${tone}`}>
      <span aria-hidden="true">{mark} </span>
      {format.title(status.replaceAll("_", " "))}
    </span>
  );
}

function GateTile({
  name,
  status,
  waiver,
  findings,
  finding_count: count,
  evidence,
}: Gate): JSX.Element {
  return (
    <div class="gate" data-gate={name}>
      <div class="gate-heading">
        <strong>{format.title(name)}</strong>
        <Status status={status} />
      </div>
      <ul>
        {waiver && <li>Waived: {waiver}</li>}
        {findings.map(({ where, message }) => (
          <li>
            <strong>{[where.device, where.port].filter(Boolean).join(":")}</strong> {message}
          </li>
        ))}
        {count > findings.length && (
          <li>{format.counted(count - findings.length, "more finding")}</li>
        )}
        {evidence.map(({ what, covered, needed }) => (
          <li class="muted">
            {format.number(covered)} of {format.number(needed)}: {what}
          </li>
        ))}
      </ul>
    </div>
  );
}

function AcceptanceCard({ name, file, verdict, gates }: Attached<"commission">): JSX.Element {
  return (
    <div class="card">
      <h3>
        {name}: <Status status={verdict} />
      </h3>
      <div class="detail">From the real cluster's evidence, in {file}</div>
      <div class="gates">
        {gates.map((gate) => (
          <GateTile {...gate} />
        ))}
      </div>
    </div>
  );
}

export function AcceptanceView({ source }: ViewProps): JSX.Element {
  return (
    <Loaded part={useAttached(source, "commission")} missing="No attachments">
      {(all) =>
        all.length > 0 ? (
          all.map((result) => <AcceptanceCard {...result} />)
        ) : (
          <HowToAttach
            source={source}
            what="the six gates"
            command="railfab commission SPEC DIR --json > gates.json"
            file="gates.json"
          />
        )
      }
    </Loaded>
  );
}
