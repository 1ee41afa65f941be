/**
 * Keeps results that no seed changes, so that the further rounds of a campaign need not work them out again. A task's
 * rounds reach a worker one after another, so only the results for the latest `owners`, such as a subject and a claim, are kept.
 */
export class Memory<Result> {
  private owners: readonly object[] = [];
  private readonly results = new Map<string, Result>();

  /** The result for an input, which is plain data, working it out only if it is not known. */
  recall(owners: readonly object[], input: unknown, compute: () => Result): Result {
    if (owners.some((owner, k) => owner !== this.owners[k])) this.results.clear();
    this.owners = owners;
    const key = JSON.stringify(input);
    const result = this.results.get(key) ?? compute();
    this.results.set(key, result);
    return result;
  }
}
