import type { JSX } from "preact";
import type { Predictions } from "../data";
import * as format from "../format";
import { usePart } from "../use-part";
import { type Kind, KindTag, type ViewProps } from "../widgets";

const MEANINGS: [Kind, string][] = [
  ["design", "A count or speed that follows from the spec."],
  ["estimate", "A sum of the catalogue's prices or watts."],
  ["capacity bound", "The most that the links could carry."],
  ["prediction", "What the simulation gives."],
  ["measurement", "What a real cluster gave."],
];

function allNotes({ notes, curves, comparison }: Predictions): string[] {
  const compared = comparison?.cases.flatMap((step) => step.predictions) ?? [];
  return [...new Set([...notes, ...[...curves, ...compared].flatMap((each) => each.notes)])];
}

export function NotesView({ source }: ViewProps): JSX.Element {
  const { data } = usePart<Predictions>(source, "predictions");
  return (
    <>
      <ul>{data && allNotes(data).map((note) => <li>{format.sentence(note)}</li>)}</ul>
      <dl class="card kinds">
        {MEANINGS.map(([kind, meaning]) => (
          <div>
            <dt>
              <KindTag kind={kind} />
            </dt>
            <dd>{meaning}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}
