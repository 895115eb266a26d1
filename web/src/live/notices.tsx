import type { ComponentChildren, JSX } from "preact";
import type { Explorer } from "./explorer";
import type { Diagnostic } from "./wire";

export interface ToolProps {
  explorer: Explorer;
}

export type Severity = "error" | "warning" | "info";

interface NoticeProps {
  severity: Severity;
  place?: ComponentChildren;
  children: ComponentChildren;
}

export function Notice({ severity, place, children }: NoticeProps): JSX.Element {
  return (
    <div class={`live-notice live-${severity}`} role={severity === "error" ? "alert" : undefined}>
      <div class="live-notice-head">
        <span class="live-severity">{severity}</span> {place}
      </div>
      {children}
    </div>
  );
}

export function Remark({ label, text }: { label: string; text?: string | null }): JSX.Element {
  return <>{text && <p class="detail">{`${label}: ${text}`}</p>}</>;
}

export function placeOf({ file, line }: Pick<Diagnostic, "file" | "line">): string {
  return [file, line].filter(Boolean).join(":");
}

interface DiagnosticsProps {
  severity: Severity;
  list: readonly Diagnostic[];
}

export function Diagnostics({ severity, list }: DiagnosticsProps): JSX.Element {
  return (
    <>
      {list.map((one, index) => (
        <Notice key={index} severity={severity} place={placeOf(one)}>
          <p class="live-cause">{one.cause}</p>
          <Remark label="Fix" text={one.fix} />
        </Notice>
      ))}
    </>
  );
}

export function Failure({ message }: { message?: string }): JSX.Element {
  return (
    <>
      {message && (
        <Notice severity="error">
          <p class="live-cause">{message}</p>
        </Notice>
      )}
    </>
  );
}
