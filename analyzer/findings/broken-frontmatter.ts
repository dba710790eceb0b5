import type { FrontmatterProblem } from "../../data-schema/skill.ts";
import { oneLine } from "../../data-schema/text/printable.ts";
import { ruleForEachFile } from "./file-finding.ts";
import type { Rule } from "./finding.ts";

const DISCARDS_ALL = "Claude Code discards all of its frontmatter, including the description";

const ADVICE: Record<FrontmatterProblem["cause"], { readonly loss: string; readonly fix: string }> = {
  invalid: {
    loss: DISCARDS_ALL,
    fix: 'Write each field as "key: value", with the whole value in quotes or in a ">-" block.',
  },
  "not-first": { loss: DISCARDS_ALL, fix: 'Make "---" the very first line of the file.' },
  unclosed: { loss: DISCARDS_ALL, fix: 'Add a "---" line after the last field.' },
  "cut-short": {
    loss: "Claude Code loses some or all of its frontmatter",
    fix: 'Replace the "---" in that value, with a dash for example.',
  },
  "wrong-type": { loss: "Claude Code discards its description", fix: "Put the whole description in quotes." },
  encoding: { loss: DISCARDS_ALL, fix: "Save the file as UTF-8, with LF or CRLF line endings." },
  "too-complex": { loss: "Its frontmatter was not checked", fix: "Move the data into a file of its own." },
};

export const brokenFrontmatter: Rule = ruleForEachFile(({ frontmatterProblem: problem }) => {
  if (!problem) return [];
  const { loss, fix } = ADVICE[problem.cause];
  return [
    {
      kind: "broken-frontmatter",
      // The limit is ours, and the host may well read it.
      severity: problem.cause === "too-complex" ? "warning" : "error",
      message: `${loss}: ${oneLine(problem.reason, 120)} (line ${problem.line}).`,
      fix,
      line: problem.line,
    },
  ];
});
