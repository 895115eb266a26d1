import { signal } from "@preact/signals";
import { type Progress, type Question, send } from "./wire";

export const CANCELLED = new Error("Cancelled");
export const SUPERSEDED = new Error("Cancelled by a newer edit");

export interface Run extends Progress {
  readonly name: string;
  readonly controller: AbortController;
}

// Quicker runs would only flicker.
const SHOWN_AFTER_MS = 300;

/** The questions that the server is working on. */
export class Runs {
  /** Those that have taken a while, oldest first. */
  readonly slow = signal<readonly Run[]>([]);
  readonly count = signal(0);
  private readonly running = new Map<Run, number>();

  async ask(question: Question, outer?: AbortSignal): Promise<Blob> {
    const run = { name: question.name, controller: new AbortController(), task: "", done: 0 };
    const stopped = AbortSignal.any([run.controller.signal, ...(outer ? [outer] : [])]);
    this.running.set(run, performance.now());
    this.publish();
    try {
      return await send(question, stopped, (progress) => {
        Object.assign(run, progress);
        this.publish();
      });
    } finally {
      this.running.delete(run);
      this.publish();
    }
  }

  /** Returns whether there were any. */
  stopAll(reason: Error): boolean {
    for (const run of this.running.keys()) run.controller.abort(reason);
    return this.running.size > 0;
  }

  private publish(): void {
    const startedBefore = performance.now() - SHOWN_AFTER_MS;
    this.slow.value = [...this.running].filter(([, at]) => at < startedBefore).map(([run]) => run);
    this.count.value = this.running.size;
  }
}
