import path from "node:path";
import type { Target } from "../../../analyzer/amendments/plan.ts";
import { Refusal } from "../../../data-schema/errors.ts";
import { type SkillIdentity, skillKey } from "../../../data-schema/skill.ts";
import { oneLine } from "../../../data-schema/text/printable.ts";
import { MAIN_FILE } from "../../../data-schema/version-store.ts";
import type { Workspace } from "../workspace.ts";

const SAFE_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_. -]{0,99}$/u;

/** Where a skill lies or, if it is not installed, where it would be created. */
export function targetOf({ places, library, inventory }: Workspace, identity: SkillIdentity): Target {
  const { scope, name, project } = identity;
  const key = skillKey(identity);
  const label = library.skills.find((skill) => skill.key === key)?.label ?? name;
  const installed = inventory.skills.find((skill) => skill.key === key);
  if (installed) return { key, name, label, form: installed.form, file: installed.file, plugin: installed.plugin };

  const root = scope === "user" ? places.hostConfig : scope === "project" && project && path.join(project, ".claude");
  if (!root) {
    throw new Refusal(
      `${label} is not installed, so it has no files to change.`,
      "Install it, or see `skillops audit` for what called it.",
    );
  }
  const parts = name.split(":");
  if (!parts.every((part) => SAFE_NAME.test(part))) {
    throw new Refusal(`"${oneLine(name, 80)}" cannot be a skill's name.`, "Use letters, digits and hyphens.", 2);
  }
  // Only a command in a subfolder can have a name of several parts.
  return parts.length > 1
    ? { key, name, label, form: "command", file: `${path.join(root, "commands", ...parts)}.md` }
    : { key, name, label, form: "skill", file: path.join(root, "skills", name, MAIN_FILE) };
}
