import { plural } from "../../data-schema/text/figures.ts";
import { MAIN_FILE } from "../../data-schema/version-store.ts";
import { type Draft, withFile } from "../amendments/draft.ts";
import type { Library } from "../library/model.ts";
import type { SequenceSuggestion } from "./suggestions.ts";

const actionsIn = (steps: readonly string[]): string =>
  steps.map((step) => step.replace(/ -(?!m \w).*/, "")).join(", ");

/** Whether a skill that was drafted from these steps is installed. The reason of its first version names them. */
export const hasBecomeSkill = ({ steps }: SequenceSuggestion, { skills }: Library): boolean =>
  skills.some(
    ({ installed, amendments: [first] }) =>
      installed && first?.from === undefined && first?.reason.endsWith(`: ${actionsIn(steps)}`),
  );

/** A new skill made of the steps alone. No prompt and no argument's value goes into it. */
export function draftOf({ steps, sessions }: SequenceSuggestion, name: string): Draft {
  const actions = actionsIn(steps);
  const text = [
    "---",
    `name: ${JSON.stringify(name)}`,
    `description: ${JSON.stringify(`Runs these in order: ${actions}. Use it when asked for that whole routine.`)}`,
    "---",
    "Run these commands in order. Their arguments, and the folders of scripts, are left out: work them out from the task and the repository, and ask if one is unclear.",
    "",
    ...steps.map((step, index) => `${index + 1}. \`${step}\``),
    "",
    "If a step fails, fix the cause and run it again before going on. End by saying what each step did.",
    "",
  ].join("\n");
  return {
    before: [],
    after: withFile([], MAIN_FILE, text),
    author: "rule",
    reason: `Repeated outside any skill in ${plural(sessions, "session")}: ${actions}`,
    findings: [],
  };
}
