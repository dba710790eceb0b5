import type { Observation } from "../../../analyzer/statistics/sessions.ts";
import type { TrialRun } from "../../../analyzer/verdicts/trial.ts";
import type { Random } from "./random.ts";

export type History = (random: Random) => Observation[];

const STREAK = 10;
const STREAK_FAILURES = 5;
let sessionsBegun = 0;
const newSession = (): string => String(sessionsBegun++);
const alone = (success: boolean): Observation => ({ success, session: newSession() });
const failuresIn = (runs: readonly Observation[]): number => runs.filter(({ success }) => !success).length;

/** Independent runs, each in a session of its own. */
export const steady =
  (count: number, rate: number): History =>
  (random) =>
    Array.from({ length: count }, () => alone(random() < rate));

/** Sessions of `size` runs, any two of which have this correlation. */
export const clustered =
  (count: number, rate: number, size: number, correlation: number): History =>
  (random) =>
    Array.from({ length: Math.ceil(count / size) }).flatMap(() => {
      const [session, shared] = [newSession(), random() < rate];
      const run = (): boolean => (random() < Math.sqrt(correlation) ? shared : random() < rate);
      return Array.from({ length: size }, () => ({ success: run(), session }));
    });

export const joined =
  (...parts: History[]): History =>
  (random) =>
    parts.flatMap((part) => part(random));

/** Ten runs with exactly five failures, in any order. */
export const fiveInTen: History = (random) =>
  Array.from({ length: STREAK }, (_, index) => ({ order: random(), success: index >= STREAK_FAILURES }))
    .sort((a, b) => a.order - b.order)
    .map(({ success }) => alone(success));

/** Draws again until at least half of the runs failed. */
export const halfFailed =
  (history: History): History =>
  (random) => {
    for (;;) {
      const runs = history(random);
      if (2 * failuresIn(runs) >= runs.length) return runs;
    }
  };

/** At least `count` runs, ending the first time that five of the last ten failed. */
export const untilStreak =
  (count: number, rate: number): History =>
  (random) => {
    const runs = steady(count, rate)(random);
    while (failuresIn(runs.slice(-STREAK)) < STREAK_FAILURES) runs.push(alone(random() < rate));
    return runs;
  };

/** A trial in which a coin gives each session an arm. `rateAt` gets the share of the trial that has passed. */
export const trial =
  (count: number, size: number, rateAt: (isCandidate: boolean, progress: number) => number) =>
  (random: Random): TrialRun[] =>
    Array.from({ length: count / size }).flatMap((_, index) => {
      const isCandidate = random() < 0.5;
      const runs = clustered(size, rateAt(isCandidate, (index * size) / count), size, 0.5)(random);
      return runs.map((run) => ({ ...run, arm: isCandidate ? "candidate" : "control" }));
    });
