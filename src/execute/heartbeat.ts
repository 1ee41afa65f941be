/** A count of heartbeats, and 1 while the clock is stopped. A watchdog thread reads them. */
export const vitalSigns = new Int32Array(new SharedArrayBuffer(8));

/** How often a watchdog looks. It counts looks and not seconds, so that a suspended process is not blamed. */
export const TICK_MS = 100;

/** Shows that the subject has handed control back. A subject is stopped after `--timeout` seconds without this. */
export function heartbeat(): void {
  vitalSigns[0]++;
}

/** Says whether the time that passes from now on counts against the subject. */
export function setClock(running: boolean): void {
  vitalSigns[1] = running ? 0 : 1;
  heartbeat();
}

/** For a watchdog thread: a function that says whether all has been well since it was last called. */
export function progressMeter(signs: Int32Array): () => boolean {
  let seen = 0;
  return () => {
    const before = seen;
    seen = Atomics.load(signs, 0);
    return seen !== before || Atomics.load(signs, 1) === 1;
  };
}

function withClock<T>(running: boolean, work: () => T): T {
  const before = vitalSigns[1] === 0;
  setClock(running);
  try {
    return work();
  } finally {
    setClock(before);
  }
}

/**
 * Stops the clock for long work that runs none of a subject's code, such as a proof, or for a wait that has its own
 * limit.
 */
export function untimed<T>(work: () => T): T {
  return withClock(false, work);
}

/** Starts the clock again for a subject's code that is called from within untimed work. */
export function timed<T>(work: () => T): T {
  return withClock(true, work);
}
