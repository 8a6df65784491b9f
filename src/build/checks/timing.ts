// Load is timed alone. Whatever else uses a browser, an app or a scanner waits for it, and it waits for them.

export interface Timing {
  /** Work that would disturb a timing. Any amount of it runs at once, and it may nest. */
  busy<T>(work: () => Promise<T>): Promise<T>;
  /** Starts when nothing is busy. Never call it inside `busy`. */
  alone<T>(work: () => Promise<T>): Promise<T>;
}

export function openTiming(): Timing {
  const running = new Set<Promise<unknown>>();
  let isTiming = false;

  async function take<T>(isAlone: boolean, work: () => Promise<T>): Promise<T> {
    while (isTiming || (isAlone && running.size > 0)) await Promise.race(running);
    isTiming = isAlone;
    const result = Promise.resolve().then(work);
    const ended: Promise<unknown> = Promise.allSettled([result]).then(() => {
      running.delete(ended);
      if (isAlone) isTiming = false;
    });
    running.add(ended);
    return result;
  }
  return { busy: (work) => take(false, work), alone: (work) => take(true, work) };
}
