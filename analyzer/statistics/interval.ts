/** The normal quantile that leaves 2.5% in each tail. */
export const Z_95 = 1.959963984540054;

export interface RateInterval {
  readonly rate: number;
  readonly low: number;
  readonly high: number;
}

/**
 * A rate with its 95% Wilson score interval: the rates that a score test would not reject. Counts may be fractional.
 * With no trials the rate is 0 and the interval is the whole range.
 */
export function rateInterval(successes: number, trials: number): RateInterval {
  if (trials === 0) return { rate: 0, low: 0, high: 1 };
  const rate = successes / trials;
  const centre = successes + Z_95 ** 2 / 2;
  const reach = Z_95 * Math.sqrt(successes * (1 - rate) + Z_95 ** 2 / 4);
  const scale = trials + Z_95 ** 2;
  return { rate, low: rate === 0 ? 0 : (centre - reach) / scale, high: rate === 1 ? 1 : (centre + reach) / scale };
}
