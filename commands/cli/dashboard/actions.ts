import type { Plan } from "../../../analyzer/amendments/plan.ts";
import { versionName } from "../../../analyzer/amendments/timeline.ts";
import { describeRun } from "../../../analyzer/library/describe.ts";
import type { Skill } from "../../../analyzer/library/model.ts";
import { Refusal } from "../../../data-schema/errors.ts";
import { minute } from "../../../data-schema/text/dates.ts";
import type { Action, Confirmation, Done } from "../../../tui/backend.ts";
import { carryOut, fullTimeline, planProposal, planRollback } from "../changes/planning.ts";
import { findProposal } from "../changes/proposals.ts";
import { changeReport } from "../changes/report.ts";
import { toned } from "../output/document.ts";
import { rate } from "../rating.ts";
import { refreshWorkspace, type Workspace } from "../workspace.ts";
import { type Analysis, healthWithKey } from "./analysis.ts";
import { runWithId } from "./runs.ts";

/** An action that has been worked out and can be shown. Only `carryOut` changes anything. */
export interface Prepared {
  readonly confirmation: Confirmation;
  carryOut(workspace: Workspace, note: string): Promise<Done & { readonly workspace: Workspace }>;
}

function prepareRating(skill: Skill, action: Action & { kind: "rate" }): Prepared {
  const { rating } = action;
  const run = runWithId(skill, action.run);
  const why = describeRun(run);
  const outcome = rating === "good" ? "success" : "failure";
  const effect =
    rating === "withdrawn"
      ? "be judged by its signals again"
      : `${outcome === run.outcome ? "still " : ""}count as a ${outcome}`;
  const now = run.outcome === "unknown" ? "has no known outcome" : `counts as a ${run.outcome}`;
  return {
    confirmation: {
      question: rating === "withdrawn" ? "Take the rating back?" : `Rate this run ${rating}?`,
      report: [
        { text: `The run of ${skill.label} on ${minute(run.time)} ${now}${why && ` (${why})`}. It will ${effect}.` },
      ],
      takesNote: rating !== "withdrawn" && action.note === undefined,
    },
    async carryOut(workspace, note) {
      await rate(workspace.ledger, skill, run, rating, action.note ?? note);
      return {
        workspace: await refreshWorkspace(workspace),
        message: rating === "withdrawn" ? "The rating is taken back." : `Rated ${rating}.`,
        undo: { ...action, rating: run.rating?.rating ?? "withdrawn", note: run.rating?.note ?? "" },
      };
    },
  };
}

function preparePlan(plan: Plan): Prepared {
  const { target, purpose, from, to } = plan;
  const [diff = false, ...callouts] = changeReport(plan);
  return {
    confirmation: {
      question: purpose.action === "amend" ? `Amend ${target.label}?` : `Roll ${target.label} back?`,
      // The warnings go first, since the end of a long diff is out of sight.
      report: [{ items: [{ text: purpose.reason, notes: [toned("faint", target.file)] }] }, ...callouts, diff],
      takesNote: false,
    },
    async carryOut(before) {
      const { workspace } = await carryOut(before, plan);
      const now = versionName(fullTimeline(workspace, target.key), to);
      return {
        workspace,
        message: `${target.label} ${now === "no skill" ? "is removed" : `is now at ${now}`}.`,
        undo: { kind: "rollback", skill: target.key, version: from ?? "v0" },
      };
    },
  };
}

export function prepare(analysis: Analysis, action: Action): Prepared {
  const { workspace } = analysis;
  if (workspace.options.until !== undefined) {
    throw new Refusal("With --until the dashboard shows the past, which cannot be changed.", "Open it without.");
  }
  const { skill } = healthWithKey(analysis, action.skill);
  switch (action.kind) {
    case "rate":
      return prepareRating(skill, action);
    case "apply":
      return preparePlan(planProposal(workspace, findProposal(workspace, skill.label, action.proposal)));
    case "rollback":
      return preparePlan(planRollback(workspace, skill, action.version));
  }
}
