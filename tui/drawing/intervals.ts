import type { Rate } from "../../analyzer/verdicts/evaluation.ts";
import { percent } from "../../data-schema/text/figures.ts";
import { faint, fitted, paint, type Tone, toned } from "./text.ts";

export interface Interval {
  readonly name: string;
  readonly rate: Rate | null;
  readonly tone: Tone | undefined;
}

const NAME_WIDTH = 8;
const FIGURES_WIDTH = 18;
const QUARTERS = [0, 0.25, 0.5, 0.75, 1];

/** Success rates with their 95% intervals, over one axis from 0 to 100%. */
export function intervalPlot(intervals: readonly Interval[], width: number): string[] {
  const quarter = Math.floor((width - NAME_WIDTH - FIGURES_WIDTH - 1) / 4);
  const length = quarter * 4 + 1;
  const at = (share: number): number => Math.round(share * (length - 1));

  const lines = intervals.map(({ name, rate, tone }) => {
    if (!rate) return fitted(name, NAME_WIDTH) + paint(faint("no runs"));
    const [low, middle, high] = [at(rate.low), at(rate.rate), at(rate.high)];
    const arm = (cells: number): string => "─".repeat(Math.max(0, cells - 1));
    const bar = `${middle > low ? "├" : ""}${arm(middle - low)}●${arm(high - middle)}${high > middle ? "┤" : ""}`;
    const figures = [toned(tone, percent(rate.rate).padStart(6)), faint(`  ${rate.count}/${rate.of}`)];
    return (
      fitted(name, NAME_WIDTH) + fitted([" ".repeat(low), toned(tone, bar)], length) + fitted(figures, FIGURES_WIDTH)
    );
  });
  const ruler = `└${Array(4)
    .fill("─".repeat(quarter - 1))
    .join("┴")}┘`;
  const labels = QUARTERS.map((share) => percent(share).padEnd(quarter)).join("");
  return [...lines, ...[` ${ruler}`, labels.trimEnd()].map((text) => paint(faint(" ".repeat(NAME_WIDTH - 1) + text)))];
}
