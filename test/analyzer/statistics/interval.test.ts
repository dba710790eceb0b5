import { expect, test } from "vitest";
import { medianInterval, rateInterval } from "../../../analyzer/statistics/interval.ts";

// From SciPy 1.17: binomtest(k, n).proportion_ci(method="wilson").
test.each([
  [0, 5, 0, 0.43448246478317476],
  [7, 10, 0.39677814746114526, 0.892208732593699],
  [20, 20, 0.8388748419471808, 1],
  [340, 400, 0.8116863892693679, 0.8816550046966246],
])("the interval for %i of %i matches SciPy's", (successes, trials, low, high) => {
  expect(rateInterval(successes, trials)).toEqual({
    rate: successes / trials,
    low: expect.closeTo(low, 12),
    high: expect.closeTo(high, 12),
  });
});

test("with no trials any rate is possible", () => {
  expect(rateInterval(0, 0)).toMatchObject({ low: 0, high: 1 });
});

// From SciPy 1.17: quantile_test(range(1, n + 1), p=0.5).confidence_interval().
test.each([
  [5, null, null],
  [6, 1, 6],
  [20, 6, 15],
  [101, 41, 61],
  [5000, 2431, 2570],
])("the interval for the median of 1 to %i matches SciPy's", (count, low, high) => {
  const values = Array.from({ length: count }, (_, index) => count - index);
  expect(medianInterval(values)).toEqual({ median: (count + 1) / 2, low, high });
});
