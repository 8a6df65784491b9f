/** `missing` limits what Conductor can do. `broken` stops what is set up from working, and fails the command. */
export interface DoctorResult {
  status: "ok" | "missing" | "broken";
  /** Unless all is well, it says what to do. */
  detail: string;
}

export const ok = (detail: string): DoctorResult => ({ status: "ok", detail });
export const missing = (detail: string): DoctorResult => ({ status: "missing", detail });
export const broken = (detail: string): DoctorResult => ({ status: "broken", detail });
