import type { Rate } from "../../analyzer/verdicts/evaluation.ts";
import { percent } from "../../data-schema/text/figures.ts";
import { faint, fitted, paint, type Tone, toned, widthOf } from "./text.ts";

export interface Interval {
  readonly name: string;
  readonly rate: Rate | null;
  readonly tone: Tone | undefined;
}

const FIGURES_WIDTH = 18;
const QUARTERS = [0, 0.25, 0.5, 0.75, 1];

/** Success rates with their 95% intervals, over one axis from 0 to 100%. Undefined leaves a line free. */
export function intervalPlot(intervals: readonly (Interval | undefined)[], width: number): string[] {
  const nameWidth = Math.max(...intervals.map((interval) => widthOf(interval?.name ?? ""))) + 2;
  const quarter = Math.floor((width - nameWidth - FIGURES_WIDTH - 1) / 4);
  const length = quarter * 4 + 1;
  const at = (share: number): number => Math.round(share * (length - 1));

  const lines = intervals.map((interval) => {
    if (!interval) return "";
    const { name, rate, tone } = interval;
    if (!rate) return fitted(name, nameWidth) + paint(faint("no runs"));
    const [low, middle, high] = [at(rate.low), at(rate.rate), at(rate.high)];
    const arm = (cells: number): string => "─".repeat(Math.max(0, cells - 1));
    const bar = `${middle > low ? "├" : ""}${arm(middle - low)}●${arm(high - middle)}${high > middle ? "┤" : ""}`;
    const figures = [toned(tone, percent(rate.rate).padStart(6)), faint(`  ${rate.count}/${rate.of}`)];
    return (
      fitted(name, nameWidth) + fitted([" ".repeat(low), toned(tone, bar)], length) + fitted(figures, FIGURES_WIDTH)
    );
  });
  const ruler = `└${Array(4)
    .fill("─".repeat(quarter - 1))
    .join("┴")}┘`;
  const labels = QUARTERS.map((share) => percent(share).padEnd(quarter)).join("");
  return [...lines, ...[` ${ruler}`, labels.trimEnd()].map((text) => paint(faint(" ".repeat(nameWidth - 1) + text)))];
}
