/** A count of heartbeats, and 1 while the clock is stopped. A watchdog thread reads them. */
export const vitalSigns = new Int32Array(new SharedArrayBuffer(8));

/** Shows that the subject has handed control back. A subject is stopped after `--timeout` seconds without this. */
export function heartbeat(): void {
  vitalSigns[0]++;
}

function withClock<T>(stopped: 0 | 1, work: () => T): T {
  const before = vitalSigns[1];
  vitalSigns[1] = stopped;
  heartbeat();
  try {
    return work();
  } finally {
    heartbeat();
    vitalSigns[1] = before;
  }
}

/** For long work that runs none of a subject's code, such as a proof, and for a wait that has its own limit. */
export function untimed<T>(work: () => T): T {
  return withClock(1, work);
}

/** For a subject's code that is called from within untimed work. */
export function timed<T>(work: () => T): T {
  return withClock(0, work);
}
