/** `missing` limits what Conductor can do. `broken` stops what is set up from working, and fails the command. */
export interface CheckResult {
  status: "ok" | "missing" | "broken";
  /** Unless all is well, it says what to do. */
  detail: string;
}

export const ok = (detail: string): CheckResult => ({ status: "ok", detail });
export const missing = (detail: string): CheckResult => ({ status: "missing", detail });
export const broken = (detail: string): CheckResult => ({ status: "broken", detail });
