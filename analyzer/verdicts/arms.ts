import type { Arm } from "../../data-schema/overlays/exchange.ts";
import type { TrialRecord } from "../../data-schema/records/trial.ts";
import { sessionOf } from "../library/judge.ts";
import type { Run, Skill } from "../library/model.ts";
import { compareArms, type TrialComparison } from "./trial.ts";

export interface TrialResult extends TrialComparison {
  /** The runs with a known outcome, oldest first. */
  readonly runs: Readonly<Record<Arm, readonly Run[]>>;
}

const isDuring = ({ ts, end }: TrialRecord, { time }: Run): boolean =>
  time >= Date.parse(ts) && (!end || time < Date.parse(end.ts));

/** Whether a trial gave this run a version that was not the skill's own at the time. */
export const ranCandidate = (run: Run, trials: readonly TrialRecord[]): boolean =>
  run.trial?.arm === "candidate" || trials.some((trial) => run.version === trial.candidate && isDuring(trial, run));

/** The arm of each run that took part, oldest first. */
function armsOf({ runs }: Skill, trial: TrialRecord): { run: Run; arm: Arm }[] {
  // A session without the mod gets the old text without any coin, so it would tilt the control arm. Only if the mod
  // reported nothing at all does the delivered text have to do.
  const isReported = runs.some((run) => run.trial?.id === trial.id);
  return runs.flatMap((run): { run: Run; arm: Arm }[] => {
    if (run.trial) return run.trial.id === trial.id ? [{ run, arm: run.trial.arm }] : [];
    if (!isDuring(trial, run)) return [];
    if (run.version === trial.candidate) return [{ run, arm: "candidate" }];
    return run.version === trial.control && !isReported ? [{ run, arm: "control" }] : [];
  });
}

export function resultOf(skill: Skill, trial: TrialRecord): TrialResult {
  const judged = armsOf(skill, trial).filter(({ run }) => run.outcome !== "unknown");
  const runsIn = (wanted: Arm): Run[] => judged.filter(({ arm }) => arm === wanted).map(({ run }) => run);
  const runs = { control: runsIn("control"), candidate: runsIn("candidate") };
  const comparison = compareArms(
    judged.map(({ run, arm }) => ({ arm, session: sessionOf(run), success: run.outcome === "success" })),
  );
  // With one arm empty no coin was tossed, as when the mod is off.
  const isOneSided = runs.control.length === 0 || runs.candidate.length === 0;
  return { ...comparison, ...(isOneSided && { verdict: "NOT ENOUGH DATA", harmful: false }), runs };
}
