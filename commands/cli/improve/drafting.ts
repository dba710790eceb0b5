import * as z from "zod/mini";
import { draftFromEdits, editsSchema } from "../../../analyzer/amendments/edits.ts";
import { evidencePack, type Sources } from "../../../analyzer/amendments/evidence.ts";
import { type EvidencePack, hasEvidence } from "../../../analyzer/amendments/pack.ts";
import { DRAFTING_RULES, evidenceForModel } from "../../../analyzer/amendments/prompts.ts";
import type { Finding } from "../../../analyzer/findings/finding.ts";
import type { Skill } from "../../../analyzer/library/model.ts";
import { Refusal } from "../../../data-schema/errors.ts";
import type { Proposal } from "../../../data-schema/proposals.ts";
import { shellWord } from "../../../data-schema/text/printable.ts";
import { openQuotes } from "../../../observers/transcripts/quotes.ts";
import { compareStored } from "../changes/comparison.ts";
import { rolledBackAmendments } from "../changes/proposals.ts";
import { stageDraft } from "../changes/staging.ts";
import { targetOf } from "../changes/target.ts";
import { filesInForce } from "../overlays/overlay.ts";
import type { Workspace } from "../workspace.ts";
import { askClaude } from "./worker.ts";

/** `findings` are the skill's own. */
export function gatherEvidence(workspace: Workspace, skill: Skill, findings: readonly Finding[]): EvidencePack {
  const diffOf: Sources["diffOf"] = (change) => {
    try {
      return compareStored(workspace, change).diff;
    } catch (error) {
      if (error instanceof Refusal) return error.message;
      throw error;
    }
  };
  const files = skill.installed ? filesInForce(workspace, skill.installed) : [];
  return evidencePack(skill, { findings, files, quotes: openQuotes(workspace.places), diffOf });
}

/** Stages the edits that a model made from the pack. Undefined if it made none. */
export function stageEdits(
  workspace: Workspace,
  skill: Skill,
  pack: EvidencePack,
  answer: unknown,
): Proposal | undefined {
  const target = targetOf(workspace, skill);
  const draft = draftFromEdits(answer, pack, filesInForce(workspace, target));
  const proposal = draft && stageDraft(workspace, target, draft);
  const undone = rolledBackAmendments(workspace, skill.key).find(({ to }) => to === proposal?.to);
  if (!undone) return proposal;
  throw new Refusal(
    `That very change was made before ("${undone.reason}") and rolled back.`,
    `Try another idea, or restore it with \`skillops rollback ${shellWord(skill.label)} ${undone.to}\`.`,
  );
}

/** Has the person's own `claude` draft edits from the pack. */
export function askForEdits(pack: EvidencePack, seconds: number): unknown {
  if (pack.version === null || !hasEvidence(pack)) {
    throw new Refusal(
      `There is no ${pack.version === null ? "text" : "evidence"} to draft from, so claude was not asked.`,
      `Install and use the skill, or say what is wrong: \`skillops feedback ${shellWord(pack.skill)} bad <note>\`.`,
    );
  }
  process.stderr.write("Asking claude for a draft…\n");
  const schema = z.toJSONSchema(editsSchema, { target: "draft-7" });
  return askClaude({ rules: DRAFTING_RULES, prompt: evidenceForModel(pack), schema, seconds });
}
