/** A subject that prints at every step would print millions of lines. */
const WRITES_SHOWN = 20;

/**
 * Sends whatever else this thread prints to standard error, so that a subject cannot spoil `--json`.
 * Returns the one way left to reach standard output.
 */
export function divertOutput(): (text: string) => Promise<void> {
  const write = process.stdout.write.bind(process.stdout);
  let writes = 0;
  process.stdout.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    if (++writes <= WRITES_SHOWN) process.stderr.write(chunk);
    if (writes === WRITES_SHOWN) process.stderr.write("(Further output from the subject is not shown.)\n");
    const done = rest.at(-1);
    if (typeof done === "function") done();
    return true;
  };
  return (text) => new Promise((resolve, reject) => write(text, (error) => (error ? reject(error) : resolve())));
}
