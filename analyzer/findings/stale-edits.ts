import { plural } from "../../data-schema/text/figures.ts";
import { frictionOf } from "../health/measures.ts";
import type { Rule } from "./finding.ts";
import { commandFor, hasStopped, runRule } from "./run-rule.ts";

const FEWEST_RUNS = 3;
/** Several times the usual rate per call, so that long runs alone do not bring this about. */
const SMALLEST_RATE = 0.01;

export const staleEdits: Rule = runRule((skill) => {
  const runs = skill.runs.filter(({ signals }) => signals.some(({ kind }) => kind === "stale-edit"));
  const edits = runs.flatMap(({ signals }) => signals.filter(({ kind }) => kind === "stale-edit")).length;
  if (runs.length < FEWEST_RUNS || edits < frictionOf(skill.runs).calls * SMALLEST_RATE || hasStopped(skill, runs))
    return [];
  return [
    {
      kind: "stale-edit",
      severity: "warning",
      message: `${plural(edits, "edit")} in ${runs.length} of ${plural(skill.runs.length, "run")} failed because the text to replace was no longer in the file.`,
      fix: `Have the skill say to read a file again after anything else changes it, such as a formatter: ${commandFor("improve", skill)}.`,
      runs,
      recurrence: { kinds: ["stale-edit"] },
    },
  ];
});
