import { gradeOf } from "../../../analyzer/health/grade.ts";
import type { SkillHealth } from "../../../analyzer/health/health.ts";
import { percent } from "../../../data-schema/text/figures.ts";
import { type Styled, toned } from "../output/document.ts";

/** A `~` marks a score on thin evidence. */
export const scoreSpan = ({ score, evidence }: Pick<SkillHealth, "score" | "evidence">): Styled =>
  score === null ? toned("faint", "–") : toned(gradeOf(score), `${evidence === "thin" ? "~" : ""}${score}`);

/** `49–94%` */
export const rangeText = ({ low, high }: { readonly low: number; readonly high: number }): string =>
  `${Math.round(low * 100)}–${percent(high)}`;
