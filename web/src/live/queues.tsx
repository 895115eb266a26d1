import type { JSX } from "preact";
import { bytes, displayName, number, percent } from "../format";
import { usePart } from "../use-part";
import { Grid } from "./grid";
import { KeyForm, NoForm, useFormState, withFieldsOfExample } from "./key-form";
import { Diagnostics, Failure, type ToolProps } from "./notices";
import { valueAt } from "./spec-text";
import type { Diagnostic } from "./wire";

interface Queue {
  priority: number;
  dscp: number[];
  lossless: boolean;
  ecn: boolean;
  strict: boolean;
  share_percent: number;
}

interface SwitchKind {
  name: string;
  count: number;
  buffer_bytes: number;
  headroom_pool_bytes: number;
  threshold_all_congested_bytes: number;
  ports: { speed_gbps: number; kmin_bytes: number; kmax_bytes: number; pmax: number }[];
}

interface FabricQueues {
  name: string;
  transport: string;
  pfc: boolean;
  queues: Queue[];
  switches: SwitchKind[];
}

interface Queues {
  errors: Diagnostic[];
  warnings: Diagnostic[];
  fabrics: FabricQueues[];
}

const MOST_LISTED = 8;

function queueRow({ priority, dscp, lossless, ecn, strict, share_percent }: Queue): string[] {
  return [
    String(priority),
    dscp.length > MOST_LISTED ? "all others" : dscp.join(", "),
    strict ? "first" : `${share_percent}%`,
    lossless ? "pauses" : "drops",
    ecn ? "marks" : "no",
  ];
}

function curveRows(switches: SwitchKind[]): string[][] {
  const bySpeed = new Map(switches.flatMap(({ ports }) => ports).map((p) => [p.speed_gbps, p]));
  return [...bySpeed.values()].map((port) => [
    `${number(port.speed_gbps)} Gb/s`,
    bytes(port.kmin_bytes),
    bytes(port.kmax_bytes),
    percent(port.pmax),
  ]);
}

function bufferRow(kind: SwitchKind): string[] {
  const sizes = [kind.buffer_bytes, kind.headroom_pool_bytes, kind.threshold_all_congested_bytes];
  return [
    kind.count > 1 ? `${number(kind.count)} like ${kind.name}` : kind.name,
    ...sizes.map(bytes),
  ];
}

function FabricPolicy({ fabric }: { fabric: FabricQueues }): JSX.Element {
  const { name, switches } = fabric;
  return (
    <div>
      <h3>
        {name}: {displayName(fabric.transport)}, {fabric.pfc ? "with" : "without"} PFC
      </h3>
      <Grid
        label={`Queues of ${name}`}
        heads={["Priority", "DSCP", "Share of a busy link", "When full", "ECN"]}
        rows={fabric.queues.map(queueRow)}
      />
      <Grid
        label={`ECN of ${name}`}
        heads={["Ports", "Marks from", "Up to", "Share marked there"]}
        rows={curveRows(switches)}
      />
      <Grid
        label={`Buffers of ${name}`}
        heads={["Switches", "Buffer", "Headroom pool", "A port, when all are congested"]}
        rows={switches.slice(0, MOST_LISTED).map(bufferRow)}
      />
      {switches.length > MOST_LISTED && (
        <p class="detail">The other switches are in qos.json, among the configs.</p>
      )}
    </div>
  );
}

function PolicyForm({ explorer }: ToolProps): JSX.Element {
  const form = useFormState(explorer);
  if (!form) return <NoForm />;
  const keys = explorer.start.keys.find(({ name }) => name === "qos")?.children ?? [];
  const spread = keys.map((key) => withFieldsOfExample(key, valueAt(form.spec, ["qos", key.name])));
  return <KeyForm form={form} keys={spread} path={["qos"]} />;
}

function Findings({ errors, warnings, fabrics }: Queues): JSX.Element {
  const verdict =
    fabrics.length > 0
      ? "No findings. Every switch's buffer holds this policy."
      : "No network here takes a queue policy: it is for RDMA over Ethernet.";
  return (
    <>
      <Diagnostics severity="error" list={errors} />
      <Diagnostics severity="warning" list={warnings} />
      {errors.length + warnings.length === 0 && <p class="live-verdict">{verdict}</p>}
      {fabrics.map((fabric) => (
        <FabricPolicy key={fabric.name} fabric={fabric} />
      ))}
    </>
  );
}

export function QueuesView({ explorer }: ToolProps): JSX.Element {
  const { data, error, isLoading } = usePart<Queues>(explorer, "live-queues");
  return (
    <div class="card live-columns">
      <div class="live-control">
        <PolicyForm explorer={explorer} />
      </div>
      <div class="live-result" aria-busy={isLoading}>
        <Failure message={error} />
        {data && <Findings {...data} />}
      </div>
    </div>
  );
}
