import { oneLine } from "../../data-schema/text/printable.ts";
import { ruleForEachFile } from "./file-finding.ts";
import type { Rule } from "./finding.ts";

export const brokenLink: Rule = ruleForEachFile(({ brokenLinks = [] }) =>
  brokenLinks
    .filter((link, index) => brokenLinks.findIndex(({ path }) => path === link.path) === index)
    .map(({ kind, text, path, line, movedTo }) => ({
      kind: "broken-link",
      subject: path,
      severity: "error",
      message: `Line ${line} ${kind === "script" ? "names the script" : "points to"} ${oneLine(text)}, which does not exist.`,
      fix: movedTo ? `Change it to ${oneLine(movedTo)}.` : `Restore ${oneLine(path)} or remove the reference to it.`,
      line,
    })),
);
