import { existsSync, readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";

const NAMESPACE = "/proc/self/ns/pid";
const BOOT = "/proc/sys/kernel/random/boot_id";

/** A process id means something only on its own host, and in its own container. */
export const processSpace = (): string[] => [hostname(), existsSync(NAMESPACE) ? readlinkSync(NAMESPACE) : ""];

/** Tells apart Linux machines that have the same name. It changes at each boot. */
export const bootId = (): string => (existsSync(BOOT) ? readFileSync(BOOT, "utf8") : "");

/** True only on proof that this machine has no such process. One that belongs to another user counts as alive. */
export function isProcessGone(pid: number): boolean {
  try {
    process.kill(pid, 0); // Signal 0 only asks whether the process exists.
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}
