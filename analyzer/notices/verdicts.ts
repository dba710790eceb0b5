import { shortHash } from "../../data-schema/hash.ts";
import type { Notice } from "../../data-schema/summary.ts";
import { oneLine, shellWord } from "../../data-schema/text/printable.ts";
import type { Library } from "../library/model.ts";
import { evaluateLatest } from "../verdicts/evaluate.ts";
import { nameOf } from "./name.ts";

/** The verdicts that have been reached on current versions. Only those that call for action repeat. */
export function readyVerdicts(library: Library): Notice[] {
  return library.skills.flatMap((skill) => {
    const latest = skill.runs.at(-1);
    const evaluation = latest && evaluateLatest(skill, []);
    if (!latest || !evaluation || evaluation.trial || evaluation.verdict === "NOT ENOUGH DATA") return [];
    const { verdict, ts, rollback } = evaluation;
    const step = rollback ? `Undo it with: ${rollback}` : `Run /skill-evaluate ${shellWord(skill.label)}`;
    return {
      id: shortHash(`${verdict} ${skill.key} ${ts}`),
      time: latest.time,
      text: oneLine(`The verdict on the latest change to ${nameOf(skill)} is ${verdict}. ${step}`),
      repeats: verdict === "DEGRADED",
    };
  });
}
