import type { ProposalRow } from "../backend.ts";
import { faint, toned } from "../drawing/text.ts";
import { openSkill, type Screen } from "./screen.ts";

export const proposals: Screen<ProposalRow> = {
  name: "Proposals",
  list: (context) => context.ask("proposals", openSkill(context)),
  columns: () => [
    { title: "Id", width: 8, isName: true, cell: ({ id }) => id },
    { title: "By", width: 6, cell: ({ author }) => faint(author) },
    { title: "Reason", width: 10, growsTo: 200, cell: ({ name }) => name },
  ],
  title: ({ id }) => toned("strong", `Proposal ${id}`),
  preview: ({ report }, context, { width }) => context.linesOf(report, width),
  actions: ({ id }, context) => ({
    apply: { kind: "apply", skill: openSkill(context), proposal: id },
    trial: { kind: "trial", skill: openSkill(context), proposal: id },
  }),
};
