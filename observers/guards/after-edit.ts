import { normalize } from "node:path";
import { type Guard, warn } from "./guard.ts";
import { editedFile, pathInProject } from "./paths.ts";
import { patternsIn, verdictOf } from "./patterns.ts";
import { faultsFoundBy } from "./run-command.ts";

/** The name reaches the command in a variable, so that the shell never reads it as code. */
const FILE = process.platform === "win32" ? '"%SKILLOPS_FILE%"' : '"$SKILLOPS_FILE"';

export const guard: Guard = async (occasion, { commands = {}, timeoutSeconds = 60 }) => {
  const file = editedFile(occasion);
  const relative = file && pathInProject(occasion, file);
  if (!file || !relative) return undefined;
  const run = { cwd: occasion.top, timeoutSeconds, env: { SKILLOPS_FILE: normalize(file) } };
  const reports: string[] = [];
  for (const [pattern, command] of Object.entries(commands)) {
    if (!verdictOf(patternsIn(pattern))(relative)) continue;
    const faults = await faultsFoundBy(
      command.replace(/(["']?)\{file\}\1/g, () => FILE),
      run,
    );
    if (faults) reports.push(`\`${command}\` reported:\n${faults}`);
  }
  if (reports.length === 0) return undefined;
  const summary = `A check failed after the edit of ${JSON.stringify(relative)}. Fix what the edit caused.`;
  return warn("check-failed", [summary, ...reports].join("\n"));
};
