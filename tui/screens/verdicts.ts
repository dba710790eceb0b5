import type { Rate } from "../../analyzer/verdicts/evaluation.ts";
import { day } from "../../data-schema/text/dates.ts";
import { percent, plural } from "../../data-schema/text/figures.ts";
import type { VerdictRow } from "../backend.ts";
import { intervalPlot } from "../drawing/intervals.ts";
import { faint, toned } from "../drawing/text.ts";
import { answerLines, type Screen } from "./screen.ts";
import { VERDICT_LOOKS, verdictSpan } from "./verdict-span.ts";

const WIDEST_PLOT = 100;

const rateText = (rate: Rate | null): string => (rate ? percent(rate.rate) : "–").padStart(4);

function status({ state, runsNeeded }: VerdictRow): string {
  if (runsNeeded !== null) return `${state === "trial" ? "trial, " : ""}~${plural(runsNeeded, "run")} to go`;
  return state.replace("-", " ");
}

export const verdicts: Screen<VerdictRow> = {
  name: "Verdicts",
  list: ({ ask }) => ask("verdicts"),
  caption: () => "latest first",
  keywords: ({ name, verdict, state }) => `${name} ${verdict} ${state}`,
  columns: () => [
    { title: "Verdict", width: 17, cell: ({ verdict }) => verdictSpan(verdict) },
    { title: "Skill", width: 14, growsTo: 24, isName: true, cell: ({ name }) => name },
    { title: "Success", width: 11, cell: ({ before, after }) => [rateText(before), faint(" → "), rateText(after)] },
    { title: "Changed", width: 10, from: 90, cell: ({ time }) => faint(day(time)) },
    { title: "Status", width: 21, from: 72, cell: (row) => faint(status(row)) },
  ],
  title: ({ name, verdict }) => [toned("strong", name), "  ", verdictSpan(verdict)],
  preview: ({ id, change, before, after, verdict, state }, context, { width }) => [
    ...intervalPlot(
      [
        { name: state === "trial" ? "old" : "before", rate: before, tone: undefined },
        { name: state === "trial" ? "new" : "after", rate: after, tone: VERDICT_LOOKS[verdict].tone },
      ],
      Math.min(width, WIDEST_PLOT),
    ),
    "",
    ...answerLines(context.ask("verdict", change.skill, id), context, width),
  ],
  actions: ({ state, change: { skill, from } }) => ({
    rollback:
      state === "current"
        ? { kind: "rollback", skill, version: from ?? undefined }
        : "This change is not the one in force. The skill's Versions tab can restore any version.",
  }),
};
