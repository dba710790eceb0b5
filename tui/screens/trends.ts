import type { TrendRow } from "../backend.ts";
import { AXIS_WIDTH, bars, dateAxis, sparkline } from "../drawing/chart.ts";
import { faint, type Line, textOf, toned } from "../drawing/text.ts";
import type { Size } from "../state.ts";
import type { Screen } from "./screen.ts";

const WIDEST_STEP = 6;
const TALLEST_CHART = 10;
/** Room for two dates. */
const NARROWEST_AXIS = 22;

function history({ periods }: TrendRow, width: number): Line {
  const values = periods.slice(-width).map(({ value }) => value);
  const most = Math.max(...values.map((value) => value ?? 0));
  return sparkline(
    values.map((value) => (value ? value / most : null)),
    () => "faint",
  );
}

function chart(row: TrendRow, { width, height }: Size): string[] {
  const periods = row.periods.slice(AXIS_WIDTH - width);
  const step = Math.min(WIDEST_STEP, Math.floor((width - AXIS_WIDTH) / periods.length));
  const highest = periods.reduce((best, period) => ((period.value ?? 0) > (best.value ?? 0) ? period : best));
  if (!highest.value) return [];
  const label = textOf(highest.text).replace(/[↑↓]|(?<=\d\d)\.\d/g, "");
  const values = periods.map(({ value }) => value);
  return [
    ...bars(values, { step, height: Math.min(TALLEST_CHART, Math.ceil(height / 3)), tone: "accent" }, label),
    dateAxis(periods[0]?.start ?? "", periods.at(-1)?.start ?? "", Math.max(NARROWEST_AXIS, step * periods.length - 1)),
    "",
  ];
}

export const trends: Screen<TrendRow> = {
  name: "Trends",
  list: ({ ask, state }) => ask("trends", state.trendsBy),
  caption: ({ state }) => `by ${state.trendsBy}`,
  columns: () => [
    { title: "Figure", width: 20, growsTo: 26, isName: true, cell: ({ name }) => name },
    { title: "Total", width: 6, align: "right", cell: ({ total }) => faint(total) },
    { title: "Before", width: 6, align: "right", cell: ({ periods }) => periods.at(-2)?.text ?? "" },
    { title: "Latest", width: 6, align: "right", cell: ({ periods }) => periods.at(-1)?.text ?? "" },
    { title: "History", width: 7, growsTo: 60, cell: history },
  ],
  title: ({ name }) => toned("strong", name),
  preview: (row, context, size) => [...chart(row, size), ...context.linesOf(row.report, size.width)],
};
