import { timelineOf, versionName } from "../../../analyzer/amendments/timeline.ts";
import { findSkill } from "../../../analyzer/library/find-skill.ts";
import { Refusal } from "../../../data-schema/errors.ts";
import { isProposalId } from "../../../data-schema/proposals.ts";
import type { HistoryOptions } from "../definitions/history-options.ts";
import { print, printJson } from "../output/print.ts";
import { openWorkspace, type Workspace } from "../workspace.ts";
import { compareStored, compareVersions } from "./comparison.ts";
import { findProposal } from "./proposals.ts";
import { changeReport } from "./report.ts";

function showProposal(workspace: Workspace, name: string, id: string): Promise<void> | void {
  const proposal = findProposal(workspace, name, id);
  const comparison = compareStored(workspace, proposal);
  const { skill, reason } = proposal;
  if (workspace.options.json) return printJson({ skill, proposal: proposal.id, reason, ...comparison });
  return print([{ heading: `${skill}, proposal ${proposal.id}: ${reason}` }, ...changeReport(comparison)]);
}

export async function diff(
  name: string,
  a: string | undefined,
  b: string | undefined,
  options: HistoryOptions,
): Promise<void> {
  if (b !== undefined && (isProposalId(a ?? "") || isProposalId(b))) {
    throw new Refusal("A proposal is compared with the version that it was made for.", "Give its id alone.", 2);
  }
  const workspace = await openWorkspace(options);
  if (a !== undefined && isProposalId(a)) return showProposal(workspace, name, a);

  const skill = findSkill(workspace.library, name, workspace.project);
  const comparison = compareVersions(workspace, skill, a, b);
  if (options.json) return printJson({ skill: skill.name, ...comparison });
  const [from, to] = [comparison.from, comparison.to].map((version) => versionName(timelineOf(skill), version));
  await print([
    { heading: `${skill.label}: ${from} → ${to}` },
    ...(comparison.diff === "" ? [{ text: "They are the same version." }] : changeReport(comparison)),
  ]);
}
