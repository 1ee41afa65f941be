let counter: Int32Array = new Int32Array(1);

/** Shows that the subject being run has handed control back. A worker whose pulse stops is ended. */
export function pulse(): void {
  counter[0]++;
}

export function sendPulsesTo(shared: Int32Array): void {
  counter = shared;
}
