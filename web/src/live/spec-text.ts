// Reads and changes single keys of a spec's text. A change splices the text, since printing the
// document again would rewrite its layout.
import { isMap, isNode, isScalar, Lexer, type Pair, parseDocument, type YAMLMap } from "yaml";

export type Value = string | Value[] | { [key: string]: Value };
export type Path = readonly string[];
type Mapping = Record<string, Value>;

export function isMapping(value: Value | undefined): value is Mapping {
  return typeof value === "object" && !Array.isArray(value);
}

// As railfab compares names.
function canonical(name: string): string {
  return name.toLowerCase().replaceAll("ised", "ized").replaceAll(/[-_ ]/g, "");
}

export function isSameName(a: string, b: string): boolean {
  return canonical(a) === canonical(b);
}

function keyIn(map: Mapping, name: string): string {
  return Object.keys(map).find((key) => isSameName(key, name)) ?? name;
}

// Every scalar stays text, so that 3:1 and 007 are as they were written.
function parse(text: string): ReturnType<typeof parseDocument> {
  const document = parseDocument(text, { schema: "failsafe", merge: true, prettyErrors: false });
  if (document.errors[0]) throw new Error(document.errors[0].message);
  return document;
}

/** Throws unless the text is YAML. */
export function readSpec(text: string): Value {
  return (parse(text).toJS() as Value | null) ?? {};
}

export function valueAt(value: Value | undefined, [name, ...rest]: Path): Value | undefined {
  if (name === undefined) return value ?? undefined;
  if (!isMapping(value)) return undefined;
  const key = keyIn(value, name);
  return Object.hasOwn(value, key) ? valueAt(value[key], rest) : undefined;
}

/** As `--set` reads a value: only brackets and quotes make it YAML. Nothing means no key. */
export function typedValue(typed: string): Value | undefined {
  return /^[[{"']/.test(typed.trim()) ? readSpec(typed.trim()) : typed.trim() || undefined;
}

/** The reverse of `typedValue`. */
export function asTyped(value: Value): string {
  return typeof value === "string" && !/^[[{"']/.test(value) ? value : inline(value);
}

export function inline(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (isMapping(value)) {
    const entries = Object.entries(value).map(([key, one]) => `${inline(key)}: ${inline(one)}`);
    return `{${entries.join(", ")}}`;
  }
  const isPlain = /^[\w./]([\w ./%+-]*[\w./%])?$/.test(value) && !/^null$/i.test(value);
  return isPlain ? value : JSON.stringify(value);
}

function withValueAt(
  base: Value | undefined,
  [name, ...rest]: Path,
  value: Value | undefined,
): Value | undefined {
  if (name === undefined) return value;
  if (base && !isMapping(base)) throw new Error(`${name} is not inside a map`);
  const map = isMapping(base) ? base : {};
  const key = keyIn(map, name);
  const changed = Object.entries({ ...map, [key]: withValueAt(valueAt(map, [key]), rest, value) });
  const kept = changed.filter(([, one]) => one !== undefined);
  return kept.length > 0 ? (Object.fromEntries(kept) as Mapping) : undefined;
}

function isSame(a: Value | undefined, b: Value | undefined): boolean {
  if (!isMapping(a) || !isMapping(b)) return JSON.stringify(a) === JSON.stringify(b);
  return Object.keys({ ...a, ...b }).every((key) => isSame(valueAt(a, [key]), valueAt(b, [key])));
}

function pairIn(map: unknown, name: string): Pair | undefined {
  if (!isMap(map)) return undefined;
  return map.items.find(({ key }) => isScalar(key) && isSameName(String(key.value), name));
}

interface Span {
  start: number;
  keyEnd: number;
  end: number;
}

function spanOf(text: string, { key, value }: Pair): Span {
  const [start = 0, keyEnd = 0] = (isNode(key) && key.range) || [];
  const end = (isNode(value) && value.range?.[1]) || keyEnd;
  return { start, keyEnd, end: text.slice(0, end).trimEnd().length };
}

function lineStart(text: string, at: number): number {
  return Math.max(text.slice(0, at).lastIndexOf("\n") + 1, text.startsWith("\ufeff") ? 1 : 0);
}

function lineEnd(text: string, at: number): number {
  return at + text.slice(at).search(/\r?\n|$/);
}

export function lineEnding(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

function indentAt(text: string, at: number): string {
  return /^ */.exec(text.slice(lineStart(text, at)))?.[0] ?? "";
}

// Comments in what goes away move to lines of their own above it.
function spliced(text: string, start: number, end: number, replacement: string): string {
  const comments = [...new Lexer().lex(text.slice(start, end))].filter((token) => token[0] === "#");
  const line = lineStart(text, start);
  const kept = comments.map((comment) => indentAt(text, start) + comment + lineEnding(text));
  return (
    text.slice(0, line) + kept.join("") + text.slice(line, start) + replacement + text.slice(end)
  );
}

function inserted(text: string, map: YAMLMap, path: Path, value: Value): string {
  const last = map.items.at(-1);
  const span = last && spanOf(text, last);
  if (map.flow || !span) {
    const entry = inline(withValueAt({}, path, value) ?? {}).slice(1, -1);
    const at = span?.end ?? (map.range?.[0] ?? 0) + 1;
    return spliced(text, at, at, span ? `, ${entry}` : entry);
  }
  const start = lineEnding(text) + indentAt(text, span.start);
  const lines = path.map((name, depth) => `${start}${"  ".repeat(depth)}${inline(name)}:`);
  const at = lineEnd(text, span.end);
  return spliced(text, at, at, `${lines.join("")} ${inline(value)}`);
}

function removed(text: string, map: YAMLMap, pair: Pair): string {
  const { start, end } = spanOf(text, pair);
  if (!map.flow) {
    const nextLine = lineEnd(text, end) + lineEnding(text).length;
    return spliced(text, lineStart(text, start), nextLine, "");
  }
  const index = map.items.indexOf(pair);
  const [before, after] = [map.items[index - 1], map.items[index + 1]];
  if (after) return spliced(text, start, spanOf(text, after).start, "");
  return spliced(text, before ? spanOf(text, before).end : start, end, "");
}

// Descends for as long as the text has a map where the goal has one.
function rewritten(text: string, path: Path, goal: Value | undefined): string {
  const [now, wanted] = [valueAt(readSpec(text), path), valueAt(goal, path)];
  if (isSame(now, wanted)) return text;
  const { map, pair } = locate(text, path);
  const node = path.length > 0 ? pair?.value : map;
  if (isMap(node) && isMapping(now) && isMapping(wanted)) {
    const names = Object.keys({ ...wanted, ...now });
    return names.reduce((changed, name) => rewritten(changed, [...path, name], goal), text);
  }
  if (!isMap(map) || path.length === 0) return text;
  if (wanted === undefined) return pair ? removed(text, map, pair) : text;
  if (!pair) return inserted(text, map, ...singleEntry(path.slice(-1), wanted));
  const { keyEnd, end } = spanOf(text, pair);
  return spliced(text, keyEnd, end, `: ${inline(wanted)}`);
}

// A new section is written as lines, so that further keys get lines too.
function singleEntry(path: Path, value: Value): [Path, Value] {
  const [only, other] = isMapping(value) ? Object.entries(value) : [];
  return only && !other ? singleEntry([...path, only[0]], only[1]) : [path, value];
}

function locate(text: string, path: Path): { map: unknown; pair?: Pair } {
  let map: unknown = parse(text).contents;
  for (const name of path.slice(0, -1)) map = pairIn(map, name)?.value;
  return { map, pair: pairIn(map, path.at(-1) ?? "") };
}

/** Sets or removes one key. Throws where it cannot, as for a key that `<<` brings in. */
export function withKey(text: string, path: Path, value: Value | undefined): string {
  const goal = withValueAt(readSpec(text), path, value);
  const changed = rewritten(text, [], goal);
  if (!isSame(readSpec(changed), goal)) {
    throw new Error(`${path.join(".")} cannot be changed alone; edit the text`);
  }
  return changed;
}

/** Applies `KEY=VALUE`, as `--set` takes it. */
export function withAssignment(text: string, assignment: string): string {
  const equals = assignment.indexOf("=");
  const path = assignment.slice(0, equals).split(".");
  return withKey(text, path, typedValue(assignment.slice(equals + 1)));
}

/** The innermost key that holds a position, which counts from 1. */
export function pathAt(text: string, line: number, column: number): Path {
  const lines = text.split("\n").slice(0, line - 1);
  const offset = lines.reduce((sum, one) => sum + one.length + 1, column - 1);
  const within = (map: unknown): Path => {
    const holds = ({ start, end }: Span): boolean => start <= offset && offset <= end;
    const pair = isMap(map) ? map.items.find((one) => holds(spanOf(text, one))) : undefined;
    return pair ? [String(pair.key), ...within(pair.value)] : [];
  };
  return within(parse(text).contents);
}

function differences(a: Value | undefined, b: Value | undefined, path: Path): Difference[] {
  if (isSame(a, b)) return [];
  if (![a, b].every((side) => !side || isMapping(side))) {
    return [[path.join("."), ...[a, b].map((side) => side && asTyped(side))]];
  }
  const names = [a, b].flatMap((side) => Object.keys(side || {}));
  return names
    .filter((name, index) => names.findIndex((other) => isSameName(name, other)) === index)
    .flatMap((name) => differences(valueAt(a, [name]), valueAt(b, [name]), [...path, name]));
}

type Difference = (string | undefined)[];

/** A row for each key that differs: its path, and its value in each text. */
export function differingKeys(a: string, b: string): Difference[] {
  try {
    return differences(readSpec(a), readSpec(b), []);
  } catch {
    // railfab also reads text that is not quite YAML.
    return [];
  }
}
