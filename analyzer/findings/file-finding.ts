import type { InstalledSkill } from "../../data-schema/skill.ts";
import type { Library } from "../library/model.ts";
import type { Finding, Rule } from "./finding.ts";

type FileProblem = Omit<Finding, "skill" | "key">;

export const installedSkills = (library: Library): InstalledSkill[] =>
  library.skills.flatMap(({ installed }) => installed ?? []);

/** An update overwrites the host's copy of a plugin, so the change is one for the plugin's author to make. */
export function fileFinding(skill: InstalledSkill, problem: FileProblem): Finding {
  const fix = skill.plugin?.inCache
    ? `Update the ${skill.plugin.name} plugin, or ask its author to ${problem.fix.replace(/^./, (first) => first.toLowerCase())}`
    : problem.fix;
  return { skill: skill.name, key: skill.key, file: skill.file, ...problem, fix };
}

/** A rule that judges each skill by its own files. Each `fix` has to start with a verb. */
export const ruleForEachFile =
  (check: (skill: InstalledSkill) => FileProblem[]): Rule =>
  (library) =>
    installedSkills(library).flatMap((skill) => check(skill).map((problem) => fileFinding(skill, problem)));
