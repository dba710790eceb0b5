import { commonest } from "../../data-schema/group.ts";
import { plural } from "../../data-schema/text/figures.ts";
import { SCORED_RUNS } from "../health/score.ts";
import { isIntervention } from "../library/judge.ts";
import type { Rule } from "./finding.ts";
import { commandFor, hasStopped, runRule } from "./run-rule.ts";

/** People step in on about one run in seven. Twice is a pattern only if it is most of the runs. */
const isPattern = (times: number, runs: number): boolean =>
  times >= 3 ? times / runs >= 0.3 : times === 2 && runs <= 3;

export const repeatedIntervention: Rule = runRule((skill) => {
  const recent = skill.runs.slice(-SCORED_RUNS);
  const runs = recent.filter(({ signals, rating }) => rating?.rating !== "good" && signals.some(isIntervention));
  if (!isPattern(runs.length, recent.length) || hasStopped(skill, runs)) return [];
  const rejected = runs
    .map(({ signals }) => signals.find(({ kind }) => kind === "rejection"))
    .map((signal) => signal?.command ?? signal?.tool);
  const usual = commonest(rejected);
  const times = rejected.filter((call) => call === usual).length;
  const of = `${recent.length < skill.runs.length ? "the last " : ""}${plural(recent.length, "run")}`;
  return [
    {
      kind: "repeated-intervention",
      severity: "warning",
      message: `You stepped in on ${runs.length} of ${of}${usual && times > 1 ? `, ${times} times to reject \`${usual}\`` : ""}.`,
      fix: `Put what you keep saying into the skill. ${commandFor("audit", skill)} quotes it.`,
      runs,
      recurrence: { kinds: ["interrupt", "rejection"] },
    },
  ];
});
