/** The mean of independent samples, and its standard error (Welford's update). */
export class Tally {
  count = 0;
  mean = 0;
  private squares = 0;

  add(sample: number): void {
    const deviation = sample - this.mean;
    this.mean += deviation / ++this.count;
    this.squares += deviation * (sample - this.mean);
  }

  get standardError(): number {
    return this.count < 2 ? Number.POSITIVE_INFINITY : Math.sqrt(this.squares / (this.count * (this.count - 1)));
  }
}

/** The best stake is near (mean − 1)/variance, and these are within a factor of 2 of any that could win. */
const STAKES = [1, 1 / 2, 1 / 4, 1 / 8, 1 / 32];

/**
 * A sequential test of E[X] ≤ 1 for X ≥ 0. For a stake λ in [0, 1], the wealth Π(1 + λ(X_i − 1)) is then a
 * non-negative supermartingale, and so is its mean over several stakes. By Ville's inequality it ever reaches 1/α with
 * probability at most α, however skewed X is and however often we look.
 */
export class MeanTest extends Tally {
  /** A rejection is final, whatever the later samples are. */
  rejected = false;
  private readonly wealth = STAKES.map(() => 1);
  private readonly alpha: number;

  constructor(alpha: number) {
    super();
    this.alpha = alpha;
  }

  override add(sample: number): void {
    super.add(sample);
    let total = 0;
    for (const [k, stake] of STAKES.entries()) {
      this.wealth[k] *= 1 - stake + stake * Math.max(0, sample);
      total += this.wealth[k];
    }
    // A sample that is not finite leaves no mean to speak of.
    this.rejected ||= !(total * this.alpha < STAKES.length);
  }
}
