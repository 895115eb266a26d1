interface Entry {
  answer: Promise<unknown>;
  controller: AbortController;
  readers: number;
  hasCome: boolean;
}

/** Views that want one answer share one request, which stops when the last of them leaves. */
export class SharedAnswers {
  private readonly entries = new Map<string, Entry>();

  get<T>(key: string, ask: (stop: AbortSignal) => Promise<T>, leave?: AbortSignal): Promise<T> {
    if (leave?.aborted) return Promise.reject(leave.reason);
    const entry = this.entries.get(key) ?? this.add(key, ask);
    entry.readers++;
    leave?.addEventListener("abort", () => {
      if (--entry.readers > 0 || entry.hasCome) return;
      entry.controller.abort();
      this.remove(key, entry);
    });
    return entry.answer as Promise<T>;
  }

  forget(isStale: (key: string) => boolean): void {
    for (const key of this.entries.keys()) if (isStale(key)) this.entries.delete(key);
  }

  private add(key: string, ask: (stop: AbortSignal) => Promise<unknown>): Entry {
    const controller = new AbortController();
    const entry = { answer: ask(controller.signal), controller, readers: 0, hasCome: false };
    entry.answer.then(
      () => (entry.hasCome = true),
      () => this.remove(key, entry),
    );
    this.entries.set(key, entry);
    return entry;
  }

  private remove(key: string, entry: Entry): void {
    if (this.entries.get(key) === entry) this.entries.delete(key);
  }
}
