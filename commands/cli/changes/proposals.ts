import { forwardingSkill } from "../../../analyzer/amendments/fixes/forwarding.ts";
import { mechanicalDrafts } from "../../../analyzer/amendments/fixes/mechanical.ts";
import { versionOf } from "../../../analyzer/amendments/plan.ts";
import { wasRolledBack } from "../../../analyzer/amendments/timeline.ts";
import type { Finding } from "../../../analyzer/findings/finding.ts";
import { findingsOf } from "../../../analyzer/findings/rules.ts";
import { findSkill } from "../../../analyzer/library/find-skill.ts";
import type { Skill } from "../../../analyzer/library/model.ts";
import { Refusal } from "../../../data-schema/errors.ts";
import { rejectedTrials } from "../../../data-schema/ledger/overlays.ts";
import { type Proposal, readProposals } from "../../../data-schema/proposals.ts";
import type { AmendmentRecord } from "../../../data-schema/records/amendment.ts";
import { identityOf } from "../../../data-schema/skill.ts";
import { oneLine, shellWord } from "../../../data-schema/text/printable.ts";
import { openQuotes } from "../../../observers/transcripts/quotes.ts";
import { filesInForce } from "../overlays/overlay.ts";
import type { Workspace } from "../workspace.ts";
import { fullTimeline } from "./planning.ts";
import { stageDraft } from "./staging.ts";
import { targetOf } from "./target.ts";

export const ownFindings = ({ library }: Workspace, { key }: Skill): Finding[] =>
  findingsOf(library).filter((finding) => finding.key === key);

/** The amendments of the skill `key` that the person took back. */
export function rolledBackAmendments(workspace: Workspace, key: string): AmendmentRecord[] {
  const steps = fullTimeline(workspace, key);
  return steps.flatMap(({ amendment }) => (amendment && wasRolledBack(steps, amendment) ? [amendment] : []));
}

/** Stages every fix that needs no model. `findings` are the skill's own. */
export function stageMechanical(workspace: Workspace, skill: Skill, findings: readonly Finding[]): Proposal[] {
  if (!skill.installed) {
    const forwarding = forwardingSkill(skill, workspace.library, findings);
    return forwarding ? [stageDraft(workspace, targetOf(workspace, forwarding.identity), forwarding.draft)] : [];
  }
  const target = targetOf(workspace, skill);
  const commandAt = openQuotes(workspace.places).call;
  return mechanicalDrafts({ skill, findings, files: filesInForce(workspace, target), commandAt }).map((draft) =>
    stageDraft(workspace, target, draft),
  );
}

/** A name that is not installed can have a proposal that creates it. */
const isFor = (skill: Skill, { key, from }: Proposal): boolean =>
  key === skill.key || (!skill.installed && from === undefined);

/** The same result as an amendment that was rolled back, or a rule's answer to the same findings. */
function repeats(proposal: Proposal, undone: AmendmentRecord): boolean {
  const answered = ({ findings }: Proposal | AmendmentRecord): string =>
    JSON.stringify(findings.map(({ kind, subject }) => [kind, subject]));
  const areBothRules = proposal.author === "rule" && undone.mechanical === true;
  return proposal.to === undone.to || (areBothRules && answered(proposal) === answered(undone));
}

/**
 * The staged proposals that fit the skill as it is now, oldest first, less any idea that was tried and undone.
 * A person's own text is staged only to give it an id: if it was not applied, they did not want it.
 */
export const openProposals = (workspace: Workspace, skill: Skill): Proposal[] =>
  readProposals(workspace.places, skill.name).filter(
    (proposal) =>
      proposal.author !== "person" &&
      isFor(skill, proposal) &&
      proposal.from === versionOf(filesInForce(workspace, targetOf(workspace, identityOf(proposal.key)))) &&
      !rolledBackAmendments(workspace, proposal.key).some((undone) => repeats(proposal, undone)) &&
      !rejectedTrials(skill.trials).some(({ candidate }) => candidate === proposal.to),
  );

/** The proposal with this id for the skill that a person calls `name`, which may be one that it would create. */
export function findProposal(workspace: Workspace, name: string, given: string): Proposal {
  const { places, library, project } = workspace;
  const id = given.trim().toLowerCase();
  const creations = readProposals(places, name).filter((each) => each.id === id && each.from === undefined);
  const creation = creations.find(({ key }) => identityOf(key).project === project) ?? creations[0];
  if (creation) return creation;

  const skill = findSkill(library, name, project);
  const proposal =
    readProposals(places, skill.name).find((each) => each.id === id && isFor(skill, each)) ??
    // A rule gives the same proposal every time, so its id holds where nothing was kept, as in the demo.
    stageMechanical(workspace, skill, ownFindings(workspace, skill)).find((each) => each.id === id);
  if (proposal) return proposal;
  throw new Refusal(
    `${skill.label} has no proposal "${oneLine(given, 40)}".`,
    `\`skillops improve ${shellWord(skill.label)}\` lists its proposals.`,
  );
}
