/** True only on proof that this machine has no such process. One that belongs to another user counts as alive. */
export function isProcessGone(pid: number): boolean {
  try {
    process.kill(pid, 0); // Signal 0 only asks whether the process exists.
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}
