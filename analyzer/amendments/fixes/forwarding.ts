import type { SkillIdentity } from "../../../data-schema/skill.ts";
import { MAIN_FILE } from "../../../data-schema/version-store.ts";
import type { Finding } from "../../findings/finding.ts";
import { canForward, intendedSkill } from "../../findings/missing-skill.ts";
import type { Library, Skill } from "../../library/model.ts";
import { type Draft, withFile } from "../draft.ts";

/** A small skill for a name that the model keeps calling, placed where the skill that it means is available. */
export function forwardingSkill(
  missing: Skill,
  library: Library,
  findings: readonly Finding[],
): { identity: SkillIdentity; draft: Draft } | undefined {
  const finding = findings.find(({ kind }) => kind === "missing-skill");
  const intended = finding && intendedSkill(missing, library);
  if (!finding || !intended || !canForward(missing, intended)) return undefined;
  const text = [
    "---",
    `name: ${JSON.stringify(missing.name)}`,
    `description: ${JSON.stringify(`Another name for the ${intended.name} skill. Prefer that name.`)}`,
    "---",
    `Call the Skill tool with the skill \`${intended.name}\` and these arguments, if any: $ARGUMENTS`,
    "",
  ].join("\n");
  return {
    identity: { name: missing.name, scope: intended.project ? "project" : "user", project: intended.project },
    draft: {
      before: [],
      after: withFile([], MAIN_FILE, text),
      author: "rule",
      reason: `Forward calls of ${missing.name} to ${intended.name}`,
      findings: [finding],
    },
  };
}
