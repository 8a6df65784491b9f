// A process can be suspended at any moment: by Ctrl-Z, a debugger or a closed laptop.

const TICK_MS = 200;
/** A shorter gap is only a busy machine. */
const SHORTEST_SUSPENSION_MS = 1_000;

let lastSeen: { at: number; processorMs: number } | undefined;
let suspendedMs = 0;

/** `performance.now()`, less the time for which this process was suspended. */
export function awakeNow(): number {
  const at = performance.now();
  if (!lastSeen) setInterval(awakeNow, TICK_MS).unref();
  if (!lastSeen || at - lastSeen.at >= TICK_MS / 2) {
    const { user, system } = process.cpuUsage();
    const processorMs = (user + system) / 1000;
    // Hard work also holds the ticks back, but it uses the processor.
    const idleMs = lastSeen ? at - lastSeen.at - (processorMs - lastSeen.processorMs) : 0;
    if (idleMs >= SHORTEST_SUSPENSION_MS) suspendedMs += idleMs - TICK_MS;
    lastSeen = { at, processorMs };
  }
  return at - suspendedMs;
}

let locksHeld = 0;
let isSuspensionDue = false;

/** Notes that this process holds a lock that others wait for, until the function that it returns is called. */
export function holdingLock(): () => void {
  locksHeld++;
  return () => {
    locksHeld--;
    suspendIfDue();
  };
}

/** Makes Ctrl-Z wait for the moment when no lock is held. It is for a program to call, never a library. */
export function suspendOnlyBetweenLocks(): void {
  process.on("SIGTSTP", requestSuspension);
}

function requestSuspension(): void {
  isSuspensionDue = true;
  suspendIfDue();
}

function suspendIfDue(): void {
  if (!isSuspensionDue || locksHeld > 0) return;
  isSuspensionDue = false;
  process.kill(process.pid, "SIGSTOP");
}
