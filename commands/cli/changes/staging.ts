import type { Draft } from "../../../analyzer/amendments/draft.ts";
import { planChange, type Target, versionOf } from "../../../analyzer/amendments/plan.ts";
import { FORMAT_VERSION } from "../../../data-schema/ledger/stream.ts";
import { type Proposal, proposalId, readProposals, saveProposal } from "../../../data-schema/proposals.ts";
import { throughLinks } from "../../../data-schema/skill-swaps.ts";
import { oneLine } from "../../../data-schema/text/printable.ts";
import { withoutSecrets } from "../../../data-schema/text/secrets.ts";
import { saveVersion } from "../../../data-schema/version-store.ts";
import type { Workspace } from "../workspace.ts";

const LONGEST_REASON = 300;

/** Stores a draft as a proposal, and changes no skill. Refuses a draft that could not be applied. */
export function stageDraft({ places }: Workspace, target: Target, draft: Draft): Proposal {
  const { before, author, findings } = draft;
  const after = throughLinks(target, before, draft.after);
  const reason = oneLine(withoutSecrets(draft.reason), LONGEST_REASON);
  const { to } = planChange(target, before, after, { action: "amend", reason, findings: [] });
  const change = { key: target.key, skill: target.name, from: versionOf(before), to };
  const id = proposalId(change);
  const known = readProposals(places, target.name).find((each) => each.id === id && each.key === target.key);
  const proposal: Proposal = {
    v: FORMAT_VERSION,
    id,
    ts: known?.ts ?? new Date().toISOString(),
    ...change,
    author,
    reason,
    findings: findings.map(({ kind, subject, recurrence }) => ({ kind, subject, recurrence })),
    review: known?.review,
  };
  saveVersion(places, before);
  saveVersion(places, after);
  // Trying the same text by hand must not take a rule's or a model's proposal off the list.
  if (author !== "person" || !known || known.author === "person") saveProposal(places, proposal);
  return proposal;
}
