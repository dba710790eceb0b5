import { findSkill } from "../../../analyzer/library/find-skill.ts";
import { openWorkspace } from "../workspace.ts";
import { approveAndApply, type ChangeOptions } from "./approve.ts";
import { planRollback } from "./planning.ts";

export async function rollback(name: string, version: string | undefined, options: ChangeOptions): Promise<void> {
  const workspace = await openWorkspace(options);
  const skill = findSkill(workspace.library, name, workspace.project);
  await approveAndApply(workspace, planRollback(workspace, skill, version), options);
}

/** What /skill-rollback shows before the person approves. It cannot be made to change anything. */
export const previewRollback = (name: string, version: string | undefined): Promise<void> =>
  rollback(name, version, { dryRun: true });
