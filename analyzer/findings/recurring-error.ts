import { commonest, groupBy } from "../../data-schema/group.ts";
import type { Signal } from "../../data-schema/records/outcome.ts";
import { plural } from "../../data-schema/text/figures.ts";
import { sessionOf } from "../library/judge.ts";
import type { Run, Skill } from "../library/model.ts";
import type { Rule } from "./finding.ts";
import { commandFor, hasStopped, runRule } from "./run-rule.ts";

export interface Occurrence {
  readonly run: Run;
  readonly signal: Signal;
}

/** The host's checks on edits trip the model under any skill, and no wording of a skill is behind them. */
const EDIT_TOOLS = new Set(["Edit", "MultiEdit", "Write", "NotebookEdit"]);
const FEWEST_RUNS = 3;
/** In fewer of a skill's runs than this, a repeat is chance. */
const SMALLEST_SHARE = 0.05;
const MOST_PER_SKILL = 3;

const isTelling = ({ kind, tool, pattern }: Signal): boolean =>
  pattern !== undefined && (kind === "refusal" || (kind === "tool-error" && !EDIT_TOOLS.has(tool ?? "")));

/** By pattern, the first occurrence of each error in each of the skill's runs. */
export function errorsByPattern(skill: Skill): Map<string, Occurrence[]> {
  const occurrences: Occurrence[] = [];
  for (const run of skill.runs) {
    if (run.signals.length === 0) continue;
    for (const signals of groupBy(run.signals.filter(isTelling), ({ pattern }) => pattern).values()) {
      occurrences.push({ run, signal: signals.find(({ fix }) => fix) ?? (signals[0] as Signal) });
    }
  }
  return groupBy(occurrences, ({ signal }) => signal.pattern);
}

export const recurringError: Rule = runRule((skill) =>
  [...errorsByPattern(skill)]
    .sort(([, a], [, b]) => b.length - a.length)
    .flatMap(([pattern, occurrences]) => {
      const runs = occurrences.map(({ run }) => run);
      const sessions = new Set(runs.map(sessionOf)).size;
      const isRepeated = runs.length >= FEWEST_RUNS || sessions > 1;
      if (!isRepeated || runs.length < skill.runs.length * SMALLEST_SHARE || hasStopped(skill, runs)) return [];
      const { kind, tool, signature } = (occurrences.at(-1) as Occurrence).signal;
      const command = commonest(occurrences.map(({ signal }) => signal.command));
      const worked = commonest(occurrences.map(({ signal }) => signal.fix));
      const what = `${command ? `\`${command}\`` : tool} ${kind === "refusal" ? "was refused" : "failed"}`;
      const then =
        worked === undefined
          ? ""
          : worked === command
            ? " It then worked with other arguments."
            : ` \`${worked}\` then worked.`;
      const remedy =
        worked && worked !== command
          ? `Have the skill say to use \`${worked}\``
          : kind === "refusal"
            ? "Allow the call, or have the skill say not to make it"
            : `Have the skill give the right ${command ? "command" : "call"}`;
      return [
        {
          kind: "recurring-error",
          subject: pattern,
          severity: "warning" as const,
          message: `${what} in ${runs.length} of ${plural(skill.runs.length, "run")} (${plural(sessions, "session")}): "${signature}".${then}`,
          fix: `${remedy}: ${commandFor("improve", skill)}.`,
          runs,
          recurrence: { kinds: [kind], pattern },
        },
      ];
    })
    .slice(0, MOST_PER_SKILL),
);
