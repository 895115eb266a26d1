import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { parseDocument } from "yaml";
import { differingKeys, pathAt, withAssignment, withKey } from "../src/live/spec-text";

test("an edit touches only its key", () => {
  for (const [before, assignment, after] of [
    ["a:  1    # why\nb: 2\n", "a=3:1", 'a: "3:1"    # why\nb: 2\n'],
    ["a: {b: 1,  c: 2}\n", "a.d=x y", "a: {b: 1,  c: 2, d: x y}\n"],
    ["a: {b: 1,  c: 2}\n", "a.b=", "a: {c: 2}\n"],
    ["a: {b: 1,  c: 2}\n", "a.c=", "a: {b: 1}\n"],
    ["a: {}\n", "a.b.c=1", "a: {b: {c: 1}}\n"],
    ["a:\n    b: 1 # why\nc: 2", "a.d=1", "a:\n    b: 1 # why\n    d: 1\nc: 2"],
    ["a: 1", "b.c.d=1", "a: 1\nb:\n  c:\n    d: 1"],
    ["a:   # empty\nb: 1\n", "a.c=1", "a: {c: 1}   # empty\nb: 1\n"],
    ["a:\n  b: 1 # why\nc: 2\n", "a.b=", "# why\nc: 2\n"],
    ["a:\n  b: 1 # why\n  c: 2\n", "a={b: 5, c: 2}", "a:\n  b: 5 # why\n  c: 2\n"],
    ["a:\n  - 1 # why\n  - 2\nb: 1\n", "a=[3]", "# why\na: [3]\nb: 1\n"],
    ["\ufeffa: 1\r\nb: 2\r\n", "c=3", "\ufeffa: 1\r\nb: 2\r\nc: 3\r\n"],
    ["\ufeffa: 1\r\nb: 2\r\n", "a=", "\ufeffb: 2\r\n"],
    ["Nic-Speed: 1\n", "nic_speed=2", "Nic-Speed: 2\n"],
    ["a: 1\n", "a=x # y: z", 'a: "x # y: z"\n'],
    ["a: &x {b: 1, c: 1}\nd: *x\n", "d.b=2", "a: &x {b: 1, c: 1}\nd: {b: 2, c: 1}\n"],
    ["a: &x {b: 1}\nc: *x\n", "a.b=2", "a: &x {b: 2}\nc: {b: 1}\n"],
    ['{"a": {"b": 1}}', "a.c=2", '{"a": {"b": 1, c: 2}}'],
  ] as const) {
    assert.equal(withAssignment(before, assignment), after);
  }
});

test("an edit that the text cannot take is refused", () => {
  assert.throws(() => withAssignment("a: &x {b: 1}\nc: {<<: *x, d: 1}\n", "c.b="), /alone/);
  assert.throws(() => withAssignment("a: name\n", "a.b=2"), /not inside a map/);
});

test("random edits of the examples agree with the YAML library's, and keep every comment", () => {
  let seed = 1;
  const pick = <T>(list: T[]): T => list[(seed = (seed * 48271) % 2147483647) % list.length] as T;
  const pathsIn = (value: unknown): string[][] =>
    typeof value === "object" && value && !Array.isArray(value)
      ? [
          ["new"],
          ...Object.entries(value).flatMap(([key, one]) => [
            [key],
            ...pathsIn(one).map((rest) => [key, ...rest]),
          ]),
        ]
      : [];
  const read = (text: string): ReturnType<typeof parseDocument> =>
    parseDocument(text, { schema: "failsafe" });
  const folder = new URL("../../examples/", import.meta.url);
  for (const name of readdirSync(folder).filter((file) => file.endsWith(".yaml"))) {
    const original = readFileSync(new URL(name, folder), "utf8");
    let text = original;
    for (let edit = 0; edit < 4; edit++) {
      const expected = read(text);
      const path = pick(pathsIn(expected.toJS()));
      const value = pick(["7", "3:1", "a, b", "it's #1", "gpu[1-2]", ["1", "2"], { k: "v" }]);
      expected.setIn(path, expected.createNode(value));
      text = withKey(text, path, value);
      assert.deepEqual(read(text).toJS(), expected.toJS(), `${name}: ${path.join(".")}`);
    }
    for (const comment of original.match(/(?<=^|\s)# .*/gm) ?? []) {
      assert.ok(text.includes(comment), `${name} lost ${comment}`);
    }
  }
});

test("a position has a key, and two texts have their differences", () => {
  assert.deepEqual(pathAt("a: 1\nb: {c: 1, d: 2}\n", 2, 14), ["b", "d"]);
  assert.deepEqual(differingKeys("a: 1\nb: {c: 1}\n", "b: {c: 2, d: [1]} # x\na: 1\n"), [
    ["b.c", "1", "2"],
    ["b.d", undefined, "[1]"],
  ]);
});
