import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";
import { BandwidthBar } from "../charts/bandwidth-bar";
import type { Design, Failure, Failures, Headline, Prediction, Summary } from "../data";
import * as format from "../format";
import type { Source } from "../source";
import { usePart } from "../use-part";
import { type Kind, KindTag, Loaded } from "../widgets";
import { failureScope } from "./failures";

const WARNINGS_IN_VIEW = 2;

interface FigureProps {
  id: string;
  label: string;
  value: string;
  unit?: string;
  kind: Kind;
  children?: ComponentChildren;
}

function Figure({ id, label, value, unit, kind, children }: FigureProps): JSX.Element {
  return (
    <div class="figure" id={id}>
      <div class="figure-label">{label}</div>
      <div>
        <span class="figure-value">{value}</span>
        {unit && <span class="figure-unit"> {unit}</span>}
      </div>
      <KindTag kind={kind} /> {children && <span class="detail">· {children}</span>}
    </div>
  );
}

function shape({ fabrics: { backend, ...others } }: Design): string {
  const sides = Object.keys(others);
  return format.facts(
    format.title(backend.topology),
    format.displayName(backend.technology),
    backend.tiers.length > 0 ? format.counted(backend.tiers.length, "tier") : "switchless",
    backend.rails > 1 && format.counted(backend.rails, "rail"),
    backend.planes > 1 && format.counted(backend.planes, "plane"),
    backend.pods > 1 && format.counted(backend.pods, "pod"),
    `at most ${format.decimal(backend.bisection_tbps)} Tb/s across the bisection`,
    sides.length > 0 && `also ${sides.join(", ")}`,
  );
}

function Totals({ design, switches, version }: Summary): JSX.Element {
  const { plant } = design;
  return (
    <>
      <div class="masthead">
        <h1>{design.name}</h1>
        <span class="detail">Fabric design · railfab {version}</span>
      </div>
      <p class="lead">{shape(design)}</p>
      <div class="card totals">
        <Figure id="total-gpus" label="GPUs" value={format.number(design.gpus)} kind="design">
          {format.counted(design.servers, "server")}
        </Figure>
        <Figure id="total-switches" label="Switches" value={format.number(switches)} kind="design">
          {format.counted(plant.racks, "rack")} in all
        </Figure>
        <Figure id="total-cables" label="Cables" value={format.number(plant.cables)} kind="design">
          {plant.transceivers > 0 && format.counted(plant.transceivers, "optical module")}
        </Figure>
        <Figure
          id="total-cost"
          label="Network cost"
          value={format.roundDollars(plant.network.cost_usd)}
          kind="estimate"
        >
          {plant.network.placeholder_prices ? "placeholder prices" : "your prices"}
        </Figure>
        <Figure
          id="total-power"
          label="Network power"
          value={format.kilowatts(plant.network.power_w)}
          unit="kW"
          kind="estimate"
        >
          {format.decimal(plant.network.power_per_gpu_w)} W a GPU
        </Figure>
      </div>
    </>
  );
}

interface BandwidthProps {
  /** Begins the ids of its figures. */
  prefix: string;
  label: string;
  prediction: Prediction;
  fullScale: number;
}

function Bandwidth({ prefix, label, prediction, fullScale }: BandwidthProps): JSX.Element | null {
  const result = prediction.results.at(-1);
  if (!result) return null;
  return (
    <div>
      <div class="headline-figures">
        <Figure
          id={`${prefix}busbw`}
          label={label}
          value={format.decimal(result.busbw_GBps)}
          unit="GB/s"
          kind="prediction"
        />
        <Figure
          id={`${prefix}bound`}
          label="Ceiling"
          value={format.decimal(result.bound_busbw_GBps)}
          unit="GB/s"
          kind="capacity bound"
        />
      </div>
      <BandwidthBar
        result={result}
        fullScale={fullScale}
        whiskers={[result.busbw_low_GBps, result.busbw_high_GBps]}
      />
    </div>
  );
}

function Bottleneck({ prediction }: { prediction: Prediction }): JSX.Element | null {
  const result = prediction.results.at(-1);
  if (!result) return null;
  return (
    <div>
      <div class="figure-label">Predicted bottleneck</div>
      <p class="answer bottleneck">{format.sentence(result.bottleneck.description)}</p>
      <div class="detail">
        <span class="swatch swatch-whisker" /> Nine in ten measurements should fall within{" "}
        <span class="range">{format.range(result)}</span> GB/s
      </div>
      <div class="detail">{format.facts(format.method(result), format.settings(prediction))}</div>
      {prediction.notes.length > 0 && (
        <a class="detail" href="#notes">
          Goes beyond what was validated
        </a>
      )}
    </div>
  );
}

function HeadlineCard({ healthy, failed }: Headline): JSX.Element {
  const results = [...healthy.results, ...(failed?.prediction?.results ?? [])];
  const fullScale = Math.max(
    ...results.flatMap((result) => [result.bound_busbw_GBps, result.busbw_high_GBps]),
  );
  const label = `all-reduce bus bandwidth at ${format.bytes(results[0]?.size_bytes ?? 0)}`;
  return (
    <div class="card headline">
      <Bandwidth
        prefix=""
        label={failed ? `Healthy: ${label}` : format.title(label)}
        prediction={healthy}
        fullScale={fullScale}
      />
      {!failed && <Bottleneck prediction={healthy} />}
      {failed?.prediction && (
        <Bandwidth
          prefix="failed-"
          label={`With the faults, on ${format.counted(failed.prediction.ranks, "GPU")}`}
          prediction={failed.prediction}
          fullScale={fullScale}
        />
      )}
      {failed?.obstacle && (
        <div>
          <div class="figure-label">With the faults</div>
          <p class="answer status-bad" id="failed-obstacle">
            {format.sentence(`The job cannot run: ${failed.obstacle}`)}
          </p>
        </div>
      )}
      {failed && <Bottleneck prediction={healthy} />}
      {failed && (
        <div id="failed-damage">
          {failed.prediction && <Bottleneck prediction={failed.prediction} />}
          <div class="detail">
            {format.counted(failed.gpus_cut_off, "GPU")} cut off; at most{" "}
            {format.percent(failed.bisection_share)} of the bisection is left
          </div>
        </div>
      )}
    </div>
  );
}

function WorstFailure({ failure }: { failure: Failure }): JSX.Element {
  const { restart } = failure;
  const [result] = restart.results;
  const pace = result ? ` at a predicted ${format.decimal(result.busbw_GBps)} GB/s` : "";
  return (
    <>
      <p class="answer">
        {failureScope(failure)} <strong>{failure.name}</strong> cuts off{" "}
        {format.counted(failure.gpus_cut_off, "GPU")}.
      </p>
      <div class="detail">
        {restart.gpus > 0
          ? `The job ${failure.job_survives ? "goes on" : "restarts"} with ${format.counted(restart.gpus, "GPU")}${pace}.`
          : format.sentence(`The job cannot restart: ${restart.obstacle}`)}{" "}
        <a href="#failures">Every kind of failure</a>
      </div>
    </>
  );
}

function WarningList({ warnings }: Pick<Summary, "warnings">): JSX.Element {
  return (
    <ul class="warning-list">
      {warnings.map(({ cause, fix }) => (
        <li>
          {format.sentence(cause)} {fix && <span class="muted">{format.sentence(fix)}</span>}
        </li>
      ))}
    </ul>
  );
}

function Warnings({ warnings, warning_count: count }: Summary): JSX.Element {
  if (count === 0) return <p class="answer">None.</p>;
  return (
    <>
      <WarningList warnings={warnings.slice(0, WARNINGS_IN_VIEW)} />
      {count > WARNINGS_IN_VIEW && (
        <details>
          <summary>{format.number(count - WARNINGS_IN_VIEW)} more</summary>
          <WarningList warnings={warnings.slice(WARNINGS_IN_VIEW)} />
        </details>
      )}
    </>
  );
}

/** The first screen. `later` serves the part that is slow. */
export function SummaryView({ source, later }: { source: Source; later: Source }): JSX.Element {
  const summary = usePart<Summary>(source, "summary");
  const headline = usePart<Headline>(source, "headline");
  const failures = usePart<Failures>(later, "single_failures");
  const name = summary.data?.design.name;
  useEffect(() => {
    document.title = name ? `${name} · railfab` : "railfab";
  }, [name]);
  return (
    <header id="summary">
      <Loaded part={summary} missing="No design">
        {(data) => <Totals {...data} />}
      </Loaded>
      <Loaded part={headline} missing="No all-reduce prediction">
        {(data) => <HeadlineCard {...data} />}
      </Loaded>
      <div class="card headline">
        <div id="worst-failure">
          <div class="figure-label">Worst single failure</div>
          <Loaded part={failures} missing="Not studied">
            {(study) => study.failures?.[0] && <WorstFailure failure={study.failures[0]} />}
          </Loaded>
        </div>
        <div id="warnings">
          <div class="figure-label">Warnings</div>
          {summary.data && <Warnings {...summary.data} />}
        </div>
      </div>
    </header>
  );
}
