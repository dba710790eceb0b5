import type { Library } from "../library/model.ts";
import { badFeedback } from "./bad-feedback.ts";
import { failingHook } from "./failing-hook.ts";
import { FILE_RULES } from "./file-rules.ts";
import type { Finding, Rule, Severity } from "./finding.ts";
import { hiddenDescription } from "./hidden-description.ts";
import { inlineShellFailure } from "./inline-shell-failure.ts";
import { matchingGuard } from "./matching-guard.ts";
import { missingSkill } from "./missing-skill.ts";
import { overlaysAndTrials } from "./overlays-and-trials.ts";
import { recurringError } from "./recurring-error.ts";
import { repeatedIntervention } from "./repeated-intervention.ts";
import { staleEdits } from "./stale-edits.ts";
import { successDrop } from "./success-drop.ts";
import { unusedSkills } from "./unused-skills.ts";

const RULES: readonly Rule[] = [
  missingSkill,
  inlineShellFailure,
  successDrop,
  recurringError,
  repeatedIntervention,
  badFeedback,
  staleEdits,
  overlaysAndTrials,
  matchingGuard,
  ...FILE_RULES,
  failingHook,
  hiddenDescription,
  unusedSkills,
];

const RANK: Readonly<Record<Severity, number>> = { error: 0, warning: 1, info: 2 };

/** Most severe first, and among those the ones that the most runs show. */
export const bySeverity = (a: Finding, b: Finding): number =>
  RANK[a.severity] - RANK[b.severity] || (b.runs?.length ?? 0) - (a.runs?.length ?? 0);

export const findingsOf = (library: Library): Finding[] => RULES.flatMap((rule) => rule(library)).sort(bySeverity);
