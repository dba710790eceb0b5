/** Splits at white space, keeping a quoted phrase whole. Nothing is expanded. */
const words = (text: string): string[] =>
  [...text.matchAll(/"([^"]*)"(?!\S)|'([^']*)'(?!\S)|\S+/g)].map((match) => match[1] ?? match[2] ?? match[0]);

/** `<skill> <rating> [note] [--run <id>]`, where the note is everything between, exactly as typed. */
function feedbackArguments(text: string): string[] {
  const runOption = /(?<!\S)--run[ =](\S+)$/.exec(text);
  const rest = text.slice(0, runOption?.index);
  const head = /^(?:"[^"]*"|'[^']*'|\S+)?\s*\S*/.exec(rest)?.[0] ?? "";
  const note = rest.slice(head.length).trim();
  const unquoted = /^"([^"]*)"$/.exec(note)?.[1] ?? note;
  return [...(runOption ? [`--run=${runOption[1]}`] : []), "--", ...words(head), ...(unquoted ? [unquoted] : [])];
}

/**
 * The CLI command behind each slash command, from the text typed after its name. The slash commands pre-allow
 * everything here, so nothing that changes a skill may ever be listed.
 */
export const SLASH_COMMANDS: ReadonlyMap<string, (text: string) => string[]> = new Map([
  ["audit-skills", (text) => ["audit", ...words(text)]],
  ["skill-evaluate", (text) => ["evaluate", ...words(text)]],
  ["improve-skill", (text) => ["brief", "--", ...words(text).slice(0, 1)]],
  ["stage-edits", (_) => ["stage-edits"]],
  ["skill-rollback", (text) => ["preview-rollback", "--", ...words(text)]],
  ["skill-feedback", (text) => ["feedback", ...feedbackArguments(text)]],
  ["skill-retro", (text) => ["trends", "--retro", ...words(text)]],
]);
