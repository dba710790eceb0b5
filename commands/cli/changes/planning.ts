// Each of these says what a change would do, and changes no skill. `carryOut` applies a plan.
import { applyPlan } from "../../../analyzer/amendments/apply.ts";
import type { Callout } from "../../../analyzer/amendments/callouts.ts";
import { changedSince, type Plan, planChange, versionOf } from "../../../analyzer/amendments/plan.ts";
import {
  NO_SKILL,
  type Step,
  stepBefore,
  stepNamed,
  timelineOf,
  versionName,
} from "../../../analyzer/amendments/timeline.ts";
import type { Skill } from "../../../analyzer/library/model.ts";
import type { Proposal } from "../../../data-schema/proposals.ts";
import type { AmendmentRecord } from "../../../data-schema/records/amendment.ts";
import { identityOf } from "../../../data-schema/skill.ts";
import { currentFiles } from "../../../data-schema/skill-swaps.ts";
import { loadVersion, saveVersion } from "../../../data-schema/version-store.ts";
import { refreshSummary } from "../refresh-summary.ts";
import { refreshWorkspace, type Workspace } from "../workspace.ts";
import { refuseIfInPluginCache, targetOf } from "./target.ts";

/** The whole of a skill's timeline, whatever period the workspace shows. */
export const fullTimeline = ({ records }: Workspace, key: string): Step[] =>
  timelineOf({
    versions: records.versions.filter((record) => record.key === key),
    amendments: records.amendments.filter((record) => record.key === key),
  });

export function planProposal(workspace: Workspace, proposal: Proposal): Plan {
  const { id, key, from, to, author, reason, findings, review } = proposal;
  const target = targetOf(workspace, identityOf(key));
  const before = currentFiles(target);
  const current = versionOf(before);
  if (current !== from && current !== to) throw changedSince(target, `${id} was proposed`);
  const purpose = { action: "amend", reason, findings, proposal: id, mechanical: author === "rule" } as const;
  const plan = planChange(target, before, loadVersion(workspace.places, to), purpose);
  const objections: Callout[] =
    review && !review.approved ? [{ kind: "review", message: `The reviewer rejected it: ${review.comment}` }] : [];
  return { ...plan, callouts: [...plan.callouts, ...objections] };
}

/** `version` is a number or the start of a hash. Without it, the plan is to go back to the version before this one. */
export function planRollback(workspace: Workspace, skill: Skill, version?: string): Plan {
  const steps = fullTimeline(workspace, skill.key);
  const named = version === undefined ? undefined : stepNamed(skill, steps, version);
  const target = targetOf(workspace, skill);
  const before = currentFiles(target);
  const step = named ?? stepBefore(skill, steps, versionOf(before) ?? NO_SKILL);
  if (step.version === NO_SKILL) saveVersion(workspace.places, []);
  return planChange(target, before, loadVersion(workspace.places, step.version), {
    action: "rollback",
    reason: step.version === NO_SKILL ? "Remove the skill" : `Restore ${versionName(steps, step.version)}`,
    findings: [],
    reverts: steps.at(-1)?.inForce.findLast((id) => !step.inForce.includes(id)),
  });
}

/** Applies a plan that the person has approved. Gives its record, and the workspace as it is afterwards. */
export async function carryOut(
  workspace: Workspace,
  plan: Plan,
): Promise<{ amendment: AmendmentRecord; workspace: Workspace }> {
  refuseIfInPluginCache(plan.target);
  const amendment = await applyPlan(workspace.places, workspace.ledger, plan, Date.now);
  const after = await refreshWorkspace(workspace);
  // The next session must not be urged to undo what has just been undone.
  if (Object.values(after.library.selection).every((part) => part === undefined)) refreshSummary(after);
  return { amendment, workspace: after };
}
