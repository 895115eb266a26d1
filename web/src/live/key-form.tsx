// A form made from the spec's key table. It keeps nothing: it reads the text, and changes it.
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Explorer, Key } from "./explorer";
import { KeyField } from "./key-field";
import { inline, isMapping, isSameName, type Path, pathAt, readSpec } from "./spec-text";
import { type Value, valueAt } from "./spec-text";

export interface FormState {
  explorer: Explorer;
  spec: Value;
  error?: { path: Path; cause: string };
}

/** Undefined while the text is not YAML. */
export function useFormState(explorer: Explorer): FormState | undefined {
  const [text, error] = [explorer.draft.value, explorer.error.value];
  return useMemo(() => {
    try {
      const line = error?.file === explorer.start.file && error.line;
      const located = line && { path: pathAt(text, line, error.column ?? 1), cause: error.cause };
      return { explorer, spec: readSpec(text), error: located || undefined };
    } catch {
      return undefined;
    }
  }, [explorer, text, error]);
}

export function NoForm(): JSX.Element {
  return <p class="muted">The form is back once the text is plain YAML. Mend it under Text.</p>;
}

/** Gives a key whose example is a map, such as `ecn`, a field for each of that map's keys. */
export function withFieldsOfExample(entry: Key, value: Value | undefined): Key {
  const example = entry.example.startsWith("{") ? readSpec(entry.example) : undefined;
  if (!isMapping(example) || entry.children.length > 0) return entry;
  const children = Object.keys({ ...example, ...(isMapping(value) ? value : {}) }).map((name) => {
    const sample = valueAt(example, [name]);
    return { name, example: sample ? inline(sample) : "", help: "", is_usual: true, children: [] };
  });
  return { ...entry, children };
}

interface KeysProps {
  form: FormState;
  keys: readonly Key[];
  /** Of the map that holds them. */
  path: Path;
}

// A map such as `{ports: 64, speed: 400G}` still fits one field.
const LONGEST_INLINE = 26;

function Keys({ form, keys, path }: KeysProps): JSX.Element {
  const valueOf = ({ name }: Key): Value | undefined => valueAt(form.spec, [...path, name]);
  // Decided once, so that no field turns into several while it is typed in.
  const [long] = useState(() =>
    keys.filter((key) => inline(valueOf(key) ?? "").length > LONGEST_INLINE),
  );
  return (
    <>
      {keys.map((key) => {
        const [own, value] = [[...path, key.name], valueOf(key)];
        const entry = long.includes(key) ? withFieldsOfExample(key, value) : key;
        if (entry.children.length > 0 && (!value || isMapping(value))) {
          return <Group key={entry.name} form={form} entry={entry} path={own} />;
        }
        const isWrong = own.every((name, at) => isSameName(name, form.error?.path[at] ?? ""));
        const error = isWrong ? form.error?.cause : undefined;
        const field = { explorer: form.explorer, entry, path: own, value, error };
        return <KeyField key={entry.name} {...field} />;
      })}
    </>
  );
}

// A section with usual keys starts with just those, and with the ones that the spec sets.
function Group({ form, entry, path }: Omit<KeysProps, "keys"> & { entry: Key }): JSX.Element {
  const isSet = (at: Path): boolean => valueAt(form.spec, at) !== undefined;
  const [isOpen, setOpen] = useState(
    path.length === 1 ? isSet(path) : entry.children.every((key) => key.is_usual),
  );
  const [showsAll, setShowsAll] = useState(false);
  const [seen] = useState(new Set<Key["name"]>());
  for (const { name, is_usual } of entry.children) {
    if (is_usual || isSet([...path, name])) seen.add(name);
  }
  const hasMore = entry.children.some((key) => key.is_usual) && seen.size < entry.children.length;
  const keys = entry.children.filter(({ name }) => showsAll || !hasMore || seen.has(name));
  return (
    <details class="live-group" open={isOpen} onToggle={(e) => setOpen(e.currentTarget.open)}>
      <summary data-set={isSet(path)}>{entry.name}</summary>
      {isOpen && <Keys form={form} keys={keys} path={path} />}
      {hasMore && (
        <button class="live-link" onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? `Fewer keys of ${entry.name}` : `All keys of ${entry.name}`}
        </button>
      )}
    </details>
  );
}

export function KeyForm(props: KeysProps): JSX.Element {
  return (
    <div class="live-form">
      <Keys {...props} />
    </div>
  );
}
