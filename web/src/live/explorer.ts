// The live page's state. The server keeps none: each question carries the spec and the faults.
import { batch, signal } from "@preact/signals";
import type { LiveSource, Query, Source } from "../source";
import { CANCELLED, Runs, SUPERSEDED } from "./runs";
import { SharedAnswers } from "./shared-answers";
import { withAssignment } from "./spec-text";
import { type Diagnostic, parsed, type Question, Refusal, type Variant } from "./wire";

export interface Key {
  name: string;
  example: string;
  help: string;
  is_usual: boolean;
  children: Key[];
}

export interface Start {
  file: string;
  text: string;
  set: string[];
  keys: Key[];
  most_gpus: number;
  most_request_bytes: number;
}

export interface Checked {
  name: string;
  servers: number;
  max_count: number;
  gpus_per_server: number;
  warnings: Diagnostic[];
  lost_faults: string[];
}

// `--set` goes into the text, where it can be seen, edited and downloaded. From the first value
// that the text cannot take, the rest stay overrides, so that their order holds.
function withOverrides({ text, set }: Start): Pick<Variant, "spec" | "set"> {
  for (const [index, assignment] of set.entries()) {
    try {
      text = withAssignment(text, assignment);
    } catch {
      return { spec: text, set: set.slice(index) };
    }
  }
  return { spec: text, set: [] };
}

function asDiagnostic(cause: unknown): Diagnostic {
  if (cause instanceof Refusal) return cause.diagnostic;
  const message = (cause as Error).message;
  return { code: "", file: null, line: null, column: null, cause: message, fix: "" };
}

export class Explorer implements Source, LiveSource {
  readonly live = this;
  readonly runs = new Runs();
  readonly revision = signal(0);
  readonly faults = signal<readonly string[]>([]);
  readonly original: Pick<Variant, "spec" | "set">;
  /** The text as it is being edited. */
  readonly draft = signal("");
  /** The last text that gave a design. Every figure is of this one. */
  readonly accepted = signal("");
  readonly checked = signal<Checked | undefined>(undefined);
  /** Why the draft gives none. */
  readonly error = signal<Diagnostic | undefined>(undefined);
  readonly wasCancelled = signal(false);
  readonly dropped = signal<readonly File[]>([]);
  private attachments: readonly File[] = [];
  private readonly answers = new SharedAnswers();
  private pendingEdit: ReturnType<typeof setTimeout> | undefined;
  private hasUnanswered = false;

  constructor(readonly start: Start) {
    this.original = withOverrides(start);
    this.draft.value = this.accepted.value = this.original.spec;
  }

  variant(): Variant {
    return { spec: this.accepted.peek(), set: this.original.set, faults: this.faults.peek() };
  }

  async part<T>(name: string, query: Query = {}, signal?: AbortSignal): Promise<T> {
    return this.partOf<T>(this.variant(), name, query, signal);
  }

  /** Of any variant, such as a pinned one. */
  async partOf<T>(variant: Variant, name: string, query: Query, signal?: AbortSignal): Promise<T> {
    const key = JSON.stringify([name, query, variant]);
    const question = { name, query, variant, files: this.filesFor(name) };
    try {
      return await this.answers.get(key, (stop) => parsed(this.runs.ask(question, stop)), signal);
    } catch (cause) {
      // Its view keeps what it shows, and asks again at the next revision.
      if (cause === SUPERSEDED) return new Promise<T>(() => undefined);
      throw cause;
    }
  }

  output(name: string): Promise<Blob> {
    const files = this.filesFor(name === "report.html" ? "attachments" : name);
    const query = { output: name };
    return this.runs.ask({ name: "live-download", variant: this.variant(), query, files });
  }

  /** Waits for a pause in typing, if `pauseMs` is given. */
  edit(text: string, pauseMs = 0): void {
    this.draft.value = text;
    clearTimeout(this.pendingEdit);
    this.pendingEdit = setTimeout(() => void this.design(text), pauseMs);
  }

  toggleFault(name: string): void {
    const faults = this.faults.peek();
    this.setFaults(
      faults.includes(name) ? faults.filter((one) => one !== name) : [...faults, name],
    );
  }

  setFaults(faults: readonly string[]): void {
    this.revise(() => (this.faults.value = faults));
  }

  /** Goes back to a pinned variant. */
  async restore({ spec, faults }: Variant): Promise<void> {
    clearTimeout(this.pendingEdit);
    this.draft.value = spec;
    await this.design(spec, faults);
  }

  setDropped(files: readonly File[]): void {
    this.attachments = this.attachments.filter((file) => files.includes(file));
    this.forgetPart("attachments");
    this.forgetPart("live-diagnosis");
    batch(() => {
      this.dropped.value = files;
      this.revision.value++;
    });
  }

  attach(files: readonly File[]): void {
    const known = this.attachments;
    if (files.length === known.length && files.every((file) => known.includes(file))) return;
    this.attachments = files;
    this.forgetPart("attachments");
    this.revision.value++;
  }

  cancel(): void {
    this.wasCancelled.value = this.runs.stopAll(CANCELLED);
  }

  /** Asks for whatever was cancelled. */
  resume(): void {
    this.hasUnanswered = true;
    this.edit(this.draft.peek());
  }

  /** Resolves once the page shows this text's design, or why it has none. */
  async design(spec: string, faults?: readonly string[]): Promise<void> {
    this.wasCancelled.value = false;
    this.hasUnanswered = this.runs.stopAll(SUPERSEDED) || this.hasUnanswered;
    const variant = { ...this.variant(), spec, ...(faults && { faults }) };
    try {
      const checked = await parsed<Checked>(this.runs.ask({ name: "live-check", variant }));
      this.revise(() => {
        this.error.value = undefined;
        this.checked.value = checked;
        this.accepted.value = spec;
        const wanted = faults ?? this.faults.peek();
        this.faults.value = wanted.filter((name) => !checked.lost_faults.includes(name));
      });
    } catch (cause) {
      if (cause === SUPERSEDED || cause === CANCELLED) return;
      this.error.value = asDiagnostic(cause);
      if (this.hasUnanswered) this.revision.value++;
    }
    this.hasUnanswered = false;
  }

  private forgetPart(name: string): void {
    this.answers.forget((key) => key.startsWith(`[${JSON.stringify(name)},`));
  }

  private revise(change: () => void): void {
    this.answers.forget(() => true);
    batch(() => {
      change();
      this.wasCancelled.value = false;
      this.revision.value++;
    });
  }

  private filesFor(name: string): Question["files"] {
    if (name === "live-diagnosis") return { field: "dropped", list: this.dropped.peek() };
    return name === "attachments" ? { field: "attachment", list: this.attachments } : undefined;
  }
}
