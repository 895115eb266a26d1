import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { defaultHighlightStyle, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic as Mark, lintGutter, setDiagnostics } from "@codemirror/lint";
import { Annotation, type Text } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Explorer } from "./explorer";
import { lineEnding } from "./spec-text";
import type { Diagnostic } from "./wire";

const TYPING_PAUSE_MS = 150;
const FROM_ELSEWHERE = Annotation.define<boolean>();

// The library's colours are for a light page.
const HIGHLIGHT = HighlightStyle.define(
  defaultHighlightStyle.specs.map(({ tag, color = "currentColor" }) => ({
    tag,
    color: `light-dark(${color}, color-mix(in srgb, ${color} 35%, white))`,
  })),
);

function spanOf(doc: Text, { line, column }: Diagnostic): { from: number; to: number } {
  const { from, to } = doc.line(Math.min(line ?? 1, doc.lines));
  return { from: Math.min(from + (column ?? 1) - 1, to), to };
}

function marksOf(explorer: Explorer, doc: Text): Mark[] {
  const error = explorer.error.peek();
  const list = error ? [error] : (explorer.checked.peek()?.warnings ?? []);
  return list
    .filter(({ file, line }) => file === explorer.start.file && line)
    .map((one) => ({
      ...spanOf(doc, one),
      severity: error ? "error" : "warning",
      message: one.cause,
    }));
}

function makeEditor(explorer: Explorer, parent: HTMLElement): EditorView {
  const ending = lineEnding(explorer.original.spec);
  const report = EditorView.updateListener.of(({ docChanged, state, transactions }) => {
    if (docChanged && !transactions.some((one) => one.annotation(FROM_ELSEWHERE))) {
      explorer.edit(state.doc.sliceString(0, undefined, ending), TYPING_PAUSE_MS);
    }
  });
  return new EditorView({
    parent,
    doc: explorer.draft.peek(),
    extensions: [
      [lineNumbers(), lintGutter(), highlightActiveLine(), history(), EditorView.lineWrapping],
      [yaml(), syntaxHighlighting(HIGHLIGHT), keymap.of([...defaultKeymap, ...historyKeymap])],
      [EditorView.contentAttributes.of({ "aria-label": "The spec's text" }), report],
    ],
  });
}

interface TextEditorProps {
  explorer: Explorer;
  /** The cursor goes there whenever this object changes. */
  goTo?: Diagnostic;
}

export function TextEditor({ explorer, goTo }: TextEditorProps): JSX.Element {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>();
  const text = explorer.draft.value;
  useLayoutEffect(() => {
    const view = parent.current ? makeEditor(explorer, parent.current) : undefined;
    editor.current = view;
    return () => view?.destroy();
  }, [explorer]);
  useLayoutEffect(() => {
    const view = editor.current;
    if (!view || view.state.toText(text).eq(view.state.doc)) return;
    const changes = { from: 0, to: view.state.doc.length, insert: text };
    view.dispatch({ changes, annotations: FROM_ELSEWHERE.of(true) });
  }, [text]);
  useLayoutEffect(() => {
    const view = editor.current;
    view?.dispatch(setDiagnostics(view.state, marksOf(explorer, view.state.doc)));
  }, [explorer.error.value, explorer.checked.value]);
  useLayoutEffect(() => {
    const view = editor.current;
    if (!view || !goTo) return;
    view.dispatch({
      selection: { anchor: spanOf(view.state.doc, goTo).from },
      scrollIntoView: true,
    });
    view.focus();
  }, [goTo]);
  return <div class="live-editor" ref={parent} />;
}
