import type { OverlayRecord } from "../records/overlay.ts";
import type { TrialRecord } from "../records/trial.ts";
import type { Stream } from "./stream.ts";

export const OVERLAYS: Stream<OverlayRecord> = {
  file: "overlays.jsonl",
  schema: async () => (await import("../records/overlay.ts")).overlaySchema,
};

export const TRIALS: Stream<TrialRecord> = {
  file: "trials.jsonl",
  schema: async () => (await import("../records/trial.ts")).trialSchema,
  rank: ({ end }) => Number(end !== undefined),
};

/** Each skill's latest overlay record, unless that has ended its overlay. */
export function openOverlays(records: readonly OverlayRecord[]): OverlayRecord[] {
  const inOrder = records.toSorted((a, b) => Date.parse(a.ts) - Date.parse(b.ts));
  const latest = new Map(inOrder.map((record) => [record.key, record]));
  return [...latest.values()].filter(({ state }) => state === "applied" || state === "conflict");
}

/** The trials whose candidate was turned down, by the person or by its results. */
export const rejectedTrials = (records: readonly TrialRecord[]): TrialRecord[] =>
  records.filter(({ end }) => end?.cause === "stopped" || end?.cause === "harmful");

export const runningTrials = (records: readonly TrialRecord[]): TrialRecord[] => records.filter(({ end }) => !end);
