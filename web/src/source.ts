// Where the views get their data: the report's own parts, or the server's.
import type { ReadonlySignal } from "@preact/signals";

export type Query = Record<string, string>;

export interface Source {
  /** Rises whenever the design or its faults change, so that views ask again. */
  readonly revision: ReadonlySignal<number>;
  /** Undefined where the offline report does not hold that part. Rejects with the cause's text. */
  part<T>(name: string, query?: Query, signal?: AbortSignal): Promise<T | undefined>;
  /** Only under `railfab serve`. */
  readonly live?: LiveSource;
}

export interface LiveSource {
  /** As `--fail` takes them: a device, `device:port` or `rack=NAME`. */
  readonly faults: ReadonlySignal<readonly string[]>;
  toggleFault(name: string): void;
}
