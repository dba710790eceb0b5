import type { Finding } from "../../../analyzer/findings/finding.ts";
import type { SkillHealth } from "../../../analyzer/health/health.ts";
import type { Skill } from "../../../analyzer/library/model.ts";
import { erasOf } from "../../../analyzer/verdicts/eras.ts";
import { evaluateLatest } from "../../../analyzer/verdicts/evaluate.ts";
import { openQuotes } from "../../../observers/transcripts/quotes.ts";
import type { SkillNews } from "../../../tui/backend.ts";
import { type Document, toned } from "../output/document.ts";
import { runsTable } from "../reports/runs.ts";
import { evidenceOf } from "../reports/skill-evidence.ts";
import { skillReport } from "../reports/skill-report.ts";
import type { Workspace } from "../workspace.ts";
import { versionLabeller } from "./changes.ts";

const LATEST_RUNS = 10;

export function newsOf(skill: Skill, findings: readonly Finding[]): SkillNews {
  const [latest, labelOf, description] = [
    evaluateLatest(skill, findings),
    versionLabeller(skill),
    skill.installed?.description,
  ];
  return {
    verdict: latest?.verdict,
    marks: erasOf(skill)
      .slice(1)
      .map(({ time, version }) => ({ time, label: labelOf(version) })),
    report: [
      latest && { text: [toned("strong", "Latest change: "), latest.summary] },
      skill.runs.length > 0 && { heading: "Latest runs" },
      skill.runs.length > 0 && runsTable(skill.runs.slice(-LATEST_RUNS).reverse(), false),
      description && { text: toned("faint", description) },
    ],
  };
}

/** `skillops audit <skill>`, less the heading, which the pane has. */
export const summaryReport = (workspace: Workspace, health: SkillHealth): Document =>
  skillReport(workspace, health, evidenceOf(health, openQuotes(workspace.places))).slice(1);
