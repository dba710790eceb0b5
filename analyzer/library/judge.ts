import type { FeedbackRecord } from "../../data-schema/records/feedback.ts";
import type { OutcomeRecord, Signal } from "../../data-schema/records/outcome.ts";
import type { Outcome, Run } from "./model.ts";

const FRICTION = new Set<Signal["kind"]>(["tool-error", "stale-edit", "refusal", "rejection"]);

export const isIntervention = ({ kind }: Signal): boolean => kind === "interrupt" || kind === "rejection";

/** Failed checks are left out: finding faults is what tests and linters are run for. */
export const isFriction = ({ kind }: Signal): boolean => FRICTION.has(kind);

/** Review and test-first skills rightly end on a failing check, so that counts only against changed source. */
const stillStands = (signal: Signal, work: OutcomeRecord): boolean =>
  signal.recovered === false && (signal.kind !== "failed-check" || work.changedSource === true);

/** The signal that a run failed on, if it failed. */
export function causeOfFailure(signals: readonly Signal[], work: OutcomeRecord | undefined): Signal | undefined {
  const stopped = signals.find(
    (signal) =>
      signal.kind === "launch-failure" ||
      signal.kind === "interrupt" ||
      (signal.kind === "rejection" && !signal.recovered),
  );
  return stopped ?? (work?.ending === "finished" ? signals.findLast((signal) => stillStands(signal, work)) : undefined);
}

/** `successor` is the outcome of the run that this one handed over to. */
export function judge(
  signals: readonly Signal[],
  work: OutcomeRecord | undefined,
  rating: FeedbackRecord | undefined,
  successor: Outcome | undefined,
): Outcome {
  if (rating) return rating.rating === "good" ? "success" : "failure";
  if (causeOfFailure(signals, work)) return "failure";
  if (work?.ending === "finished") return "success";
  // A wrapper that did nothing but load another skill shares its success, and is not blamed for its failure.
  return work?.ending === "handed-over" && (work.calls > 0 || successor === "success") ? "success" : "unknown";
}

/** A call for a skill that did not exist says nothing about the text of one that has since been given the name. */
export const wasMissing = (run: Run): boolean => run.signals.some(({ reason }) => reason === "unknown-skill");

/** Runs of one session are not independent. A run without a known session counts as one of its own. */
export const sessionOf = (run: Run): string => run.load.session ?? run.id;
