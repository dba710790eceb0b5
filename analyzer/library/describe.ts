import type { Signal } from "../../data-schema/records/outcome.ts";
import { plural } from "../../data-schema/text/figures.ts";
import { causeOfFailure, isFriction } from "./judge.ts";
import type { Run } from "./model.ts";

const LAUNCH_FAILURES: Readonly<Record<string, string>> = {
  "unknown-skill": "not installed",
  "inline-shell": "inline shell failed",
  "not-invocable": "Claude may not call it",
  denied: "launch not allowed",
  declined: "you declined the launch",
};

/** A signal in a few words. */
export function describeSignal({ kind, reason, command, tool }: Signal): string {
  const call = command ?? tool ?? "a call";
  const words: Readonly<Record<Signal["kind"], string>> = {
    "launch-failure": LAUNCH_FAILURES[reason ?? ""] ?? "launch failed",
    interrupt: "you interrupted",
    rejection: `you rejected ${call}`,
    steer: "you typed mid-run",
    refusal: `${call} was refused`,
    "tool-error": `${call} failed`,
    "stale-edit": "edit did not match",
    "failed-check": `${call} did not pass`,
    "guard-fire": `guard ${reason} fired`,
    "api-error": "API error",
  };
  return words[kind];
}

/** Why a run has its outcome, in a few words; empty for a clean success. */
export function describeRun({ outcome, rating, signals, work }: Run): string {
  if (rating) return `rated ${rating.rating}`;
  const cause = causeOfFailure(signals, work);
  if (cause) return describeSignal(cause);
  if (!work) return "no transcript";
  if (outcome === "unknown") {
    const endings: Partial<Record<typeof work.ending, string>> = {
      open: "not finished",
      "api-error": "API error",
      "handed-over": "handed over",
    };
    return endings[work.ending] ?? "cut off";
  }
  const errors = signals.filter(isFriction).length;
  return errors > 0 ? `got past ${plural(errors, "error")}` : "";
}
