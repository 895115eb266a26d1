import type { JSX } from "preact";
import { useEffect, useId, useState } from "preact/hooks";
import type { Explorer, Key } from "./explorer";
import { asTyped, isSameName, type Path, typedValue, type Value, withKey } from "./spec-text";

const TYPING_PAUSE_MS = 300;

// The key table gives a choice as one example, and "or the, others" as its help.
function choicesOf({ example, help }: Key): string[] | undefined {
  const isChoice = /^[\w-]+$/.test(example) && /^or [\w-]+(, (or )?[\w-]+)*$/.test(help);
  return isChoice ? [example, ...help.slice("or ".length).split(/, (?:or )?/)] : undefined;
}

interface KeyFieldProps {
  explorer: Explorer;
  entry: Key;
  path: Path;
  value: Value | undefined;
  /** The spec's error, if it is at this key. */
  error?: string;
}

export function KeyField({ explorer, entry, path, value, error }: KeyFieldProps): JSX.Element {
  const id = useId();
  const [typed, setTyped] = useState<string>();
  const [refusal, setRefusal] = useState<string>();
  const text = value === undefined ? "" : asTyped(value);
  const commit = (wanted: string): boolean => {
    try {
      const changed = withKey(explorer.draft.peek(), path, typedValue(wanted));
      if (changed !== explorer.draft.peek()) explorer.edit(changed);
      setRefusal(undefined);
      return true;
    } catch (cause) {
      setRefusal((cause as Error).message);
      return false;
    }
  };
  // An emptied field waits for Enter, or retyping a value would move its key.
  useEffect(() => {
    if (!typed?.trim()) return;
    const timer = setTimeout(() => commit(typed), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);

  const problem = refusal ?? error;
  const choices = choicesOf(entry);
  const note = problem ?? (choices ? "" : entry.help);
  const common = {
    id,
    name: path.join("."),
    "aria-label": path.join("."),
    "aria-invalid": problem !== undefined,
    "aria-describedby": note ? `${id}-note` : undefined,
    onChange: (event: Event) => {
      if (commit((event.currentTarget as HTMLInputElement).value)) setTyped(undefined);
    },
  };
  const chosen = choices?.find((choice) => isSameName(choice, text)) ?? text;
  return (
    <div class="live-field">
      <label for={id}>{entry.name}</label>
      {choices ? (
        <select {...common} value={chosen}>
          {[...new Set(["", ...choices, chosen])].map((choice) => (
            <option key={choice} value={choice}>
              {choice || "(default)"}
            </option>
          ))}
        </select>
      ) : (
        <input
          {...common}
          value={typed ?? text}
          placeholder={entry.example && `e.g. ${entry.example}`}
          spellcheck={false}
          autocomplete="off"
          onInput={(event) => setTyped(event.currentTarget.value)}
          onBlur={() => refusal ?? setTyped(undefined)}
        />
      )}
      {note && (
        <small id={`${id}-note`} class={problem && "live-problem"}>
          {note}
        </small>
      )}
    </div>
  );
}
