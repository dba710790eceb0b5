import { oneLine } from "../../data-schema/text/printable.ts";
import { ruleForEachFile } from "./file-finding.ts";
import type { Rule } from "./finding.ts";

export const shadowed: Rule = ruleForEachFile(({ file, shadowedBy, hides = [] }) => {
  const common = { kind: "shadowed", severity: "warning", fix: "Rename one of the two, or delete one." } as const;
  const hidden = hides.map((loser) => ({
    ...common,
    subject: loser,
    file: loser,
    message: `${oneLine(loser)} never loads, because ${oneLine(file)} has the same name and wins.`,
  }));
  if (!shadowedBy) return hidden;
  const message = `The project's copy never loads: your own ${oneLine(shadowedBy.file)} has the same name and wins.`;
  return [{ ...common, message }, ...hidden];
});
