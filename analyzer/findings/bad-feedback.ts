import { plural } from "../../data-schema/text/figures.ts";
import { oneLine } from "../../data-schema/text/printable.ts";
import type { Rule } from "./finding.ts";
import { commandFor, runRule } from "./run-rule.ts";

const RECENT_RATINGS = 5;
const LONGEST_NOTE = 120;

export const badFeedback: Rule = runRule((skill) => {
  // An amendment answers the ratings that came before it.
  const amended = Date.parse(skill.amendments.at(-1)?.ts ?? "");
  const recent = skill.feedback.filter(({ ts }) => !(Date.parse(ts) < amended)).slice(-RECENT_RATINGS);
  const bad = recent.filter(({ rating }) => rating === "bad");
  if (bad.length === 0 || (bad.length * 2 < recent.length && recent.at(-1)?.rating === "good")) return [];
  const note = bad.findLast((record) => record.note)?.note;
  const counted =
    recent.length === 1
      ? "You rated it bad"
      : `${bad.length} of your last ${plural(recent.length, "rating")} ${bad.length === 1 ? "was" : "were"} bad`;
  return [
    {
      kind: "bad-feedback",
      severity: "warning",
      message: `${counted}.`,
      quote: note && oneLine(note, LONGEST_NOTE),
      fix: `Draft a change from what you said: ${commandFor("improve", skill)}.`,
      runs: skill.runs.filter(({ rating }) => rating !== undefined && bad.includes(rating)),
    },
  ];
});
