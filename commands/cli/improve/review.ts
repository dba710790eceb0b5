import * as z from "zod/mini";
import { changeForReviewer, REVIEW_RULES } from "../../../analyzer/amendments/prompts.ts";
import { loadConfig } from "../../../data-schema/config.ts";
import { Refusal } from "../../../data-schema/errors.ts";
import { type Proposal, reviewSchema, saveProposal } from "../../../data-schema/proposals.ts";
import { oneLine } from "../../../data-schema/text/printable.ts";
import { loadVersion, mainText } from "../../../data-schema/version-store.ts";
import { compareStored } from "../changes/comparison.ts";
import type { Workspace } from "../workspace.ts";
import { askClaude, jsonIn, runWorker } from "./worker.ts";

const LONGEST_COMMENT = 500;

function askCommand(command: readonly string[], prompt: string, seconds: number): unknown {
  const { status, stdout, stderr } = runWorker(command, `${REVIEW_RULES}\n\n${prompt}`, seconds);
  // A model tends to put a code fence or a sentence around its JSON.
  if (status === 0) return jsonIn(stdout.slice(stdout.indexOf("{"), stdout.lastIndexOf("}") + 1));
  throw new Refusal(
    `The reviewer ${command[0]} ended with status ${status}: ${oneLine(stderr || stdout, 300)}`,
    'Check the "reviewer" setting.',
  );
}

/** Asks the reviewer, and keeps its opinion with the proposal so that `amend` shows it too. */
export async function review(workspace: Workspace, proposal: Proposal, seconds: number): Promise<void> {
  const { places } = workspace;
  const { reviewer } = (await loadConfig(places)).config;
  const text = proposal.from === undefined ? "" : mainText(loadVersion(places, proposal.from));
  const prompt = changeForReviewer(text, compareStored(workspace, proposal).diff);
  const schema = z.toJSONSchema(reviewSchema, { target: "draft-7" });
  const { data } = reviewSchema.safeParse(
    reviewer.length > 0
      ? askCommand(reviewer, prompt, seconds)
      : askClaude({ rules: REVIEW_RULES, prompt, schema, seconds }),
  );
  if (!data) {
    throw new Refusal(
      `The reviewer's answer on ${proposal.id} could not be read.`,
      'It has to print JSON such as {"approved": false, "comment": "…"}.',
    );
  }
  saveProposal(places, { ...proposal, review: { ...data, comment: oneLine(data.comment, LONGEST_COMMENT) } });
}
