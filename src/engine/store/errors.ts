import { messageOf } from "../../errors.ts";

const codeOf = (error: unknown): string => (error as { code?: string } | undefined)?.code ?? "";

export function isDiskFull(error: unknown): boolean {
  return ["SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "ENOSPC", "53100"].includes(codeOf(error));
}

/** Another process holds SQLite's lock. Nothing was written, so trying again is safe. */
export function isLocked(error: unknown): boolean {
  return codeOf(error).startsWith("SQLITE_BUSY");
}

/** The database is down, restarting, overloaded or silent. */
export function isStoreAway(error: unknown): boolean {
  return (
    isLocked(error) ||
    /^(ECONNREFUSED|ECONNRESET|EPIPE|ETIMEDOUT|EHOSTUNREACH|08...|57P0.|53300|25P03)$/.test(codeOf(error)) ||
    /^(Connection terminated|Client has encountered a connection error|timeout exceeded)/.test(messageOf(error))
  );
}
