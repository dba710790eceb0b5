import { findSkill } from "../../../analyzer/library/find-skill.ts";
import { Refusal } from "../../../data-schema/errors.ts";
import type { Proposal } from "../../../data-schema/proposals.ts";
import { filesInForce } from "../overlays/overlay.ts";
import { openWorkspace, type Workspace } from "../workspace.ts";
import { approveAndApply, type ChangeOptions } from "./approve.ts";
import { filesFrom } from "./from-file.ts";
import { planProposal } from "./planning.ts";
import { findProposal } from "./proposals.ts";
import { stageDraft } from "./staging.ts";
import { targetOf } from "./target.ts";

export interface AmendOptions extends ChangeOptions {
  readonly from?: string;
  readonly reason?: string;
  readonly trial?: boolean;
}

const USAGE = "Use `skillops amend <skill> <proposal>`, or `skillops amend <skill> --from <file> --reason <text>`.";

function usageProblem(id: string | undefined, { from, reason }: AmendOptions): string | undefined {
  if (id !== undefined) return (from ?? reason) === undefined ? undefined : "A proposal has its own text and reason.";
  if (from === undefined) return "Neither a proposal nor --from was given.";
  return reason?.trim() ? undefined : "--from needs a --reason, for the skill's history.";
}

async function stageFile(
  workspace: Workspace,
  name: string,
  { from = "", reason = "" }: AmendOptions,
): Promise<Proposal> {
  const target = targetOf(workspace, findSkill(workspace.library, name, workspace.project));
  const before = filesInForce(workspace, target);
  const after = await filesFrom(from, target, before);
  return stageDraft(workspace, target, { before, after, author: "person", reason, findings: [] });
}

export async function amend(name: string, id: string | undefined, options: AmendOptions): Promise<void> {
  const problem = usageProblem(id, options);
  if (problem) throw new Refusal(problem, USAGE, 2);
  const workspace = await openWorkspace(options);
  const proposal = id === undefined ? await stageFile(workspace, name, options) : findProposal(workspace, name, id);
  if (options.trial) return (await import("../trial.ts")).start(workspace, proposal, options);
  await approveAndApply(workspace, planProposal(workspace, proposal), options);
}
