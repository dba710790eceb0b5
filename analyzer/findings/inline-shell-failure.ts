import type { Run } from "../library/model.ts";
import type { Rule } from "./finding.ts";
import { commandFor, hasStopped, runRule } from "./run-rule.ts";

const failedInline = ({ signals }: Run): boolean => signals.some(({ reason }) => reason === "inline-shell");

export const inlineShellFailure: Rule = runRule((skill) => {
  const runs = skill.runs.filter(failedInline);
  const last = runs.at(-1);
  const isStillFailing = last !== undefined && last === skill.runs.at(-1);
  if (!last || (!isStillFailing && (runs.length < 2 || hasStopped(skill, runs)))) return [];
  const needsPermission = last.signals[0]?.signature?.includes("permission check");
  return [
    {
      kind: "inline-shell-failure",
      severity: isStillFailing ? "error" : "warning",
      message: `An inline shell command ${needsPermission ? "was not allowed" : "failed"}, so the skill did not load${skill.runs.length > 1 ? ` in ${runs.length} of ${skill.runs.length} launches` : ""}.`,
      fix: needsPermission
        ? `Allow the command in the skill's allowed-tools. ${commandFor("audit", skill)} shows which it is.`
        : `Correct the command, or end it with \`|| true\` if it may fail. ${commandFor("audit", skill)} shows which it is.`,
      runs,
      recurrence: { kinds: ["launch-failure"] },
    },
  ];
});
