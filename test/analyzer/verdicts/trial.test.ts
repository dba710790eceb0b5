import { expect, test } from "vitest";
import { compareArms } from "../../../analyzer/verdicts/trial.ts";
import { trial } from "../../bench/calibration/histories.ts";
import { randomised, simulate } from "../../bench/calibration/simulate.ts";

const alternating = (count, winner) =>
  Array.from({ length: count }, (_, index) => ({
    session: `s${index}`,
    success: index % 2 === 0,
    arm: (index % 2 === 0) === (winner === "candidate") ? "candidate" : "control",
  }));

// In exact fractions in Python, the stake has grown 29.19-fold after 8 such sessions and 44.34-fold after 9.
test("an arm that always wins is named once the stake has grown 40-fold", () => {
  expect(compareArms(alternating(8, "candidate")).verdict).toBe("NOT ENOUGH DATA");
  expect(compareArms(alternating(9, "candidate"))).toEqual({
    verdict: "IMPROVED",
    harmful: false,
    sessions: { candidate: 5, control: 4 },
  });
  expect(compareArms(alternating(9, "control"))).toMatchObject({ verdict: "DEGRADED", harmful: true });
});

test("a session counts once, under the arm that it began with", () => {
  const runs = alternating(40, "candidate").map((run, index) => ({ ...run, session: `s${index % 2}` }));
  expect(compareArms([...runs, { session: "s0", arm: "control", success: false }])).toMatchObject({
    verdict: "NOT ENOUGH DATA",
    sessions: { candidate: 1, control: 1 },
  });
});

test("whatever the outcomes, at most 5% of all assignments ever give a false verdict", () => {
  const outcomes = [..."+-+--+-+-+-+"].map((mark) => mark === "+");
  const misled = Array.from({ length: 2 ** outcomes.length }).filter((_, coins) => {
    const runs = outcomes.map((success, at) => ({
      success,
      session: `s${at}`,
      arm: (coins >> at) & 1 ? "candidate" : "control",
    }));
    return runs.some((_, at) => /IMPROVED|DEGRADED/.test(compareArms(runs.slice(0, at + 1)).verdict));
  });
  expect(misled.length / 2 ** outcomes.length).toBeLessThanOrEqual(0.05);
});

test("a drift of 25 points seldom gives a false verdict", () => {
  const drifting = randomised(trial(80, 1, (_, passed) => 0.55 + 0.25 * passed));
  expect(simulate(drifting, 600, 1)("IMPROVED", "DEGRADED").share).toBeLessThanOrEqual(0.05);
});

test("85% beats 40% within 80 runs", () => {
  const unequal = randomised(trial(80, 1, (isCandidate) => (isCandidate ? 0.85 : 0.4)));
  expect(simulate(unequal, 600, 1)("IMPROVED").share).toBeGreaterThanOrEqual(0.9);
});
