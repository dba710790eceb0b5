import { shortHash } from "../../data-schema/hash.ts";
import type { Notice } from "../../data-schema/summary.ts";
import type { Library } from "../library/model.ts";
import { nameOf } from "./name.ts";

const LATEST_RUNS = 5;
const FAILURES = 3;

/** Skills whose runs since the last audit mostly fail, the latest included. */
export function failingSkills(library: Library, lastAudit: number): Notice[] {
  return library.skills.flatMap((skill) => {
    const judged = skill.runs.filter(({ time, outcome }) => time > lastAudit && outcome !== "unknown");
    const recent = judged.slice(-LATEST_RUNS);
    const failures = recent.filter(({ outcome }) => outcome === "failure").length;
    const latest = recent.at(-1);
    if (latest?.outcome !== "failure" || failures < FAILURES) return [];
    return {
      id: shortHash(`failing ${skill.key} ${lastAudit}`),
      time: latest.time,
      text: `${nameOf(skill)} failed ${failures} of its last ${recent.length} runs. Run /audit-skills`,
      repeats: true,
    };
  });
}
