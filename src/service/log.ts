import type { NewEvent } from "../engine/store/changes.ts";
import type { Store } from "../engine/store/store.ts";
import { redactKeys, type Settings } from "../settings.ts";

type Fields = { run_id?: string } & Record<string, unknown>;

/** `detail` is the stream of requests and changes of status, which only the JSON log carries. */
export type Log = (level: "detail" | "info" | "error", message: string, fields?: Fields) => void;

/** Writes to standard error: sentences, or with CONDUCTOR_LOG=json one object a line. */
export function createLog(settings: Settings): Log {
  const asJson = settings.CONDUCTOR_LOG === "json";
  return (level, text, fields = {}) => {
    if (level === "detail" && !asJson) return;
    const message = level === "error" ? redactKeys(text, settings) : text;
    const line = asJson
      ? JSON.stringify({ time: new Date(), level: level === "error" ? level : "info", message, ...fields })
      : `${fields.run_id ? `Run ${fields.run_id}: ` : ""}${message}`.replace(/\p{Cc}/gu, " ");
    process.stderr.write(`${line}\n`);
  };
}

/** Logs each change of status that this process commits. Topics and reports stay out of the log. */
export function logStatusChanges(store: Store, log: Log): void {
  store.changes.on("events", (id: string, events: NewEvent[]) => {
    for (const { type, data = {} } of events.filter((event) => event.type.startsWith("run."))) {
      log("detail", type, { run_id: id, attempt: data.attempt, takeover: data.takeover, error: data.error_message });
    }
  });
}
