import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { title } from "../format";
import { KeyForm, NoForm, useFormState } from "./key-form";
import { Notice, placeOf, Remark, type ToolProps } from "./notices";
import { TextEditor } from "./text-editor";
import type { Diagnostic } from "./wire";

function SpecForm({ explorer }: ToolProps): JSX.Element {
  const form = useFormState(explorer);
  return form ? <KeyForm form={form} keys={explorer.start.keys} path={[]} /> : <NoForm />;
}

function SpecError({
  explorer,
  onShow,
}: ToolProps & { onShow: (error: Diagnostic) => void }): JSX.Element {
  const error = explorer.error.value;
  if (!error) return <></>;
  const isInText = error.file === explorer.start.file && error.line;
  const link = (
    <button class="live-link" onClick={() => onShow({ ...error })}>
      Line {error.line}
    </button>
  );
  return (
    <Notice severity="error" place={isInText ? link : placeOf(error)}>
      <p class="live-cause">{error.cause}</p>
      <Remark label="Fix" text={error.fix} />
      <p class="detail">The page still shows the last good design.</p>
    </Notice>
  );
}

function Faults({ explorer }: ToolProps): JSX.Element {
  const faults = explorer.faults.value;
  const lost = explorer.checked.value?.lost_faults ?? [];
  return (
    <div role="group" aria-label="Faults">
      <div class="live-row">
        <h3>Faults</h3>
        {faults.length > 0 && <button onClick={() => explorer.setFaults([])}>Clear all</button>}
      </div>
      {faults.length === 0 && (
        <p class="detail">None. Click a link or a rack to fail it, or a switch and then Fail.</p>
      )}
      <ul class="live-chips">
        {faults.map((name) => (
          <li key={name}>
            <button aria-label={`Repair ${name}`} onClick={() => explorer.toggleFault(name)}>
              {name} <span aria-hidden="true">×</span>
            </button>
          </li>
        ))}
      </ul>
      <Remark label="Cleared, since this design lacks them" text={lost.join(", ")} />
    </div>
  );
}

function Activity({ explorer }: ToolProps): JSX.Element {
  const slow = explorer.runs.slow.value;
  const run = slow.find(({ done }) => done > 0) ?? slow[0];
  const isBusy = explorer.runs.count.value > 0;
  const isBehind = explorer.draft.value !== explorer.accepted.value;
  const isCancelled = explorer.wasCancelled.value && !run;
  // Only the server's own errors have a code.
  const mayRetry = isCancelled || explorer.error.value?.code === "";
  const atRest = explorer.error.value ? "Not applied" : "Up to date";
  const isWaiting = isBusy || (isBehind && !explorer.error.value);
  const brief = isCancelled ? "Cancelled" : isWaiting ? "Working" : atRest;
  return (
    <div class="live-row live-activity">
      <span role="status">{run?.task ? title(run.task) : brief}</span>
      {run && (
        <progress
          aria-label="Progress"
          {...(run.done > 0 && { value: run.done })}
          key={run.done > 0}
        />
      )}
      {run && <button onClick={() => explorer.cancel()}>Cancel</button>}
      {mayRetry && <button onClick={() => explorer.resume()}>Run again</button>}
    </div>
  );
}

export function Sidebar({ explorer }: ToolProps): JSX.Element {
  const [isText, setIsText] = useState(false);
  const [goTo, setGoTo] = useState<Diagnostic>();
  const { spec, set } = explorer.original;
  const isEdited = explorer.draft.value !== spec;
  const show = (text: boolean, place?: Diagnostic): void => {
    setIsText(text);
    setGoTo(place);
  };
  return (
    <div class="live-sidebar">
      <div>
        <div class="live-row">
          <h3 class="live-file" title={explorer.start.file}>
            {explorer.start.file.split("/").at(-1)}
          </h3>
          <button aria-pressed={!isText} onClick={() => show(false)}>
            Form
          </button>
          <button aria-pressed={isText} onClick={() => show(true)}>
            Text
          </button>
          <button disabled={!isEdited} onClick={() => explorer.edit(spec)}>
            Revert
          </button>
        </div>
        <p class="detail">
          Edits stay in this tab. <a href="#download">Download</a> the spec to keep them.
        </p>
        <Remark label="Overridden by --set" text={set.join(", ")} />
      </div>
      <div class="live-spec">
        {isText ? <TextEditor explorer={explorer} goTo={goTo} /> : <SpecForm explorer={explorer} />}
      </div>
      <SpecError explorer={explorer} onShow={(error) => show(true, error)} />
      <Faults explorer={explorer} />
      <Activity explorer={explorer} />
    </div>
  );
}
