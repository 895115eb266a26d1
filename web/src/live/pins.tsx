// Two designs side by side. A column that is not pinned follows the edits.
import { signal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { useMemo } from "preact/hooks";
import { laterSource } from "../later-source";
import type { Source } from "../source";
import { usePart } from "../use-part";
import type { Explorer } from "./explorer";
import { Grid } from "./grid";
import { Failure, type ToolProps } from "./notices";
import { FIGURES, type Figures } from "./pinned-figures";
import { differingKeys } from "./spec-text";
import type { Variant } from "./wire";

const SIDES = ["A", "B"] as const;
const MOST_DIFFERENCES = 12;
const pins = signal<Partial<Record<string, Variant>>>({});

// A pinned design never changes, but an edit may have cancelled what it asked for.
function pinnedSource(explorer: Explorer, variant: Variant): Source {
  const answers = new Map<string, unknown>();
  return {
    revision: explorer.revision,
    async part<T>(name: string, query = {}, abort?: AbortSignal) {
      if (!answers.has(name)) answers.set(name, await explorer.partOf(variant, name, query, abort));
      return answers.get(name) as T;
    },
  };
}

interface Column {
  variant: Variant;
  figures: Figures;
  error?: string;
  isLoading: boolean;
}

function useColumn(explorer: Explorer, pin: Variant | undefined): Column {
  const source = useMemo(() => (pin ? pinnedSource(explorer, pin) : explorer), [explorer, pin]);
  const later = useMemo(() => laterSource(explorer), [explorer]);
  const summary = usePart<Figures["summary"]>(source, "summary");
  const headline = usePart<Figures["headline"]>(source, "headline");
  const predictions = usePart<Figures["predictions"]>(pin ? source : later, "predictions");
  return {
    variant: pin ?? explorer.variant(),
    figures: { summary: summary.data, headline: headline.data, predictions: predictions.data },
    error: summary.error ?? headline.error,
    isLoading: summary.isLoading || headline.isLoading || predictions.isLoading,
  };
}

function marked([label, a, b]: string[]): ComponentChildren[] {
  return a === b ? [label, a, b] : [label, <strong>{a}</strong>, <strong>{b}</strong>];
}

function Comparison({ explorer }: ToolProps): JSX.Element {
  const [a, b] = [useColumn(explorer, pins.value.A), useColumn(explorer, pins.value.B)];
  const keys = differingKeys(a.variant.spec, b.variant.spec);
  const rows = [
    ...keys.slice(0, MOST_DIFFERENCES).map((row) => row.map((cell) => cell ?? "(default)")),
    ["Faults", ...[a, b].map(({ variant }) => variant.faults.join(", ") || "none")],
    ...FIGURES.map(([label, read]) => [label, read(a.figures) ?? "–", read(b.figures) ?? "–"]),
  ];
  const heads = SIDES.map((side) => `${side}: ${pins.value[side] ? "pinned" : "as edited now"}`);
  return (
    <div class="live-result live-pins" aria-busy={a.isLoading || b.isLoading}>
      <Grid label="Two designs" heads={["", ...heads]} rows={rows.map(marked)} />
      {keys.length > MOST_DIFFERENCES && <p class="detail">Further keys differ too.</p>}
      <Failure message={a.error ?? b.error} />
    </div>
  );
}

function PinButtons({ explorer, side }: ToolProps & { side: string }): JSX.Element {
  const pin = pins.value[side];
  const put = (variant?: Variant): void => {
    pins.value = { ...pins.value, [side]: variant };
  };
  return (
    <div class="live-row">
      <button onClick={() => put(pin ? undefined : explorer.variant())}>
        {pin ? `Unpin ${side}` : `Pin this design as ${side}`}
      </button>
      {pin && <button onClick={() => void explorer.restore(pin)}>Go back to {side}</button>}
    </div>
  );
}

export function PinsView({ explorer }: ToolProps): JSX.Element {
  return (
    <div class="card">
      <div class="live-row live-pin-buttons live-control">
        {SIDES.map((side) => (
          <PinButtons key={side} explorer={explorer} side={side} />
        ))}
      </div>
      {SIDES.some((side) => pins.value[side]) ? (
        <Comparison explorer={explorer} />
      ) : (
        <p class="detail">Pin a design with its faults, then edit the spec to see what changes.</p>
      )}
    </div>
  );
}
