import type { SkillRow } from "../backend.ts";
import { answerLines, openSkill, type Screen } from "./screen.ts";
import { skillActions, skillChart, skillTitle } from "./skills.ts";

/** Prose is hard to read in longer lines. */
const WIDEST = 140;

export const summary: Screen<SkillRow> = {
  name: "Summary",
  list: (context) => ({
    value: {
      rows: context.snapshot.skills.filter(({ id }) => id === openSkill(context)),
      whyEmpty: "This skill has no runs in the selected period or project. Press `p` or `P` to widen it.",
    },
  }),
  title: skillTitle,
  preview: (row, context, { width, height }) => [
    ...skillChart(row, context, { width: Math.min(width, WIDEST), height }),
    ...answerLines(context.ask("summary", row.id), context, Math.min(width, WIDEST)),
  ],
  actions: skillActions,
};
