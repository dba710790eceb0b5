import type { Summary } from "../../data-schema/summary.ts";
import { DAY_MS } from "../../data-schema/text/figures.ts";
import type { Library } from "../library/model.ts";
import { failingSkills } from "./failing.ts";
import { newHookFailures } from "./hooks.ts";
import { nameOf } from "./name.ts";
import { overlayAndTrialNotices } from "./overlays-and-trials.ts";
import { readyVerdicts } from "./verdicts.ts";

/** Evidence older than this is for the audit; it is no longer news. */
const NEWS_MS = 14 * DAY_MS;

function unauditedRuns(library: Library, lastAudit: number): Summary["unaudited"] {
  const runs = library.runs.filter(({ time }) => time > lastAudit);
  const [busiest] = library.skills
    .map((skill) => ({ skill, count: skill.runs.filter(({ time }) => time > lastAudit).length }))
    .sort((a, b) => b.count - a.count);
  const [first] = runs;
  return first && busiest && { runs: runs.length, firstTime: first.time, busiestSkill: nameOf(busiest.skill) };
}

/** `lastAudit` is 0 if there has been none. */
export function summarise(library: Library, lastAudit: number): Summary {
  // Trouble comes before other news, and otherwise this order holds.
  const notices = [
    ...overlayAndTrialNotices(library),
    ...readyVerdicts(library),
    ...failingSkills(library, lastAudit),
    ...newHookFailures(library, lastAudit),
  ];
  return {
    notices: notices
      .filter(({ time }) => library.now - time < NEWS_MS)
      .sort((a, b) => Number(b.repeats) - Number(a.repeats)),
    unaudited: unauditedRuns(library, lastAudit),
  };
}
