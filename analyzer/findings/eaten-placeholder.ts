import { plural } from "../../data-schema/text/figures.ts";
import { ruleForEachFile } from "./file-finding.ts";
import type { Rule } from "./finding.ts";

export const eatenPlaceholder: Rule = ruleForEachFile(({ eatenPlaceholders = [] }) => {
  // The lowest number is the one that is replaced most often.
  const [first, ...others] = eatenPlaceholders.toSorted((a, b) => a.text.localeCompare(b.text));
  if (!first) return [];
  const words = Number(first.text.slice(1)) + 1;
  const when = words === 1 ? "any argument" : `${words} or more words of arguments`;
  const more = others.length > 0 ? ` The same goes for ${plural(others.length, "other place")}.` : "";
  const lines = [...new Set(eatenPlaceholders.map(({ line }) => line))];
  return [
    {
      kind: "eaten-placeholder",
      severity: "warning",
      message: `${first.text} on line ${first.line} is ${first.meant === "price" ? "a price" : "part of the code"}, but in a run with ${when} Claude Code replaces it with word ${words}.${more}`,
      fix: `Put a backslash before the $, as in \\${first.text}, on ${lines.length > 1 ? "lines" : "line"} ${lines.join(", ")}. Claude Code removes it on loading.`,
      line: first.line,
    },
  ];
});
