import { compact, plural } from "../../data-schema/text/figures.ts";
import { ruleForEachFile } from "./file-finding.ts";
import type { Rule } from "./finding.ts";

/** The length that Claude Code's documentation advises staying under. */
const MOST_LINES = 500;
/** Catches a text of few but very long lines. */
const MOST_TOKENS = 10_000;
const CHARACTERS_PER_TOKEN = 4;

export const oversized: Rule = ruleForEachFile(({ bodyLines, bodyLength }) => {
  const tokens = bodyLength / CHARACTERS_PER_TOKEN;
  if (!(bodyLines > MOST_LINES || tokens > MOST_TOKENS)) return [];
  return [
    {
      kind: "oversized",
      severity: "info",
      message: `Every run loads ${plural(bodyLines, "line")}, about ${compact(tokens)} tokens.`,
      fix: "Move reference material into linked files, which are read only when needed.",
    },
  ];
});
