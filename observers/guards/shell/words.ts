import type { Word, WordPart } from "unbash";
import { UNKNOWN } from "../paths.ts";

export type Variables = ReadonlyMap<string, string>;

/** The top of the working tree is kept among the variables, under a name that no script can set. */
export const TOP = "--show-toplevel";

/** Some folder for temporary files. */
export const TEMPORARY = `/tmp/${UNKNOWN}`;

const CURRENT_BRANCH =
  /^(?:\$\(|`)\s*git (?:branch --show-current|(?:rev-parse --abbrev-ref|symbolic-ref --short) HEAD)\s*[)`]$/;

/** The output of the few substitutions whose output is plain from their text. */
function substituted({ text, script }: Extract<WordPart, { type: "CommandExpansion" }>, variables: Variables): string {
  if (CURRENT_BRANCH.test(text)) return "HEAD";
  const command = script?.commands.length === 1 ? script.commands[0]?.command : undefined;
  if (command?.type !== "Command") return UNKNOWN;
  if (command.name?.value === "pwd") return variables.get("PWD") ?? UNKNOWN;
  if (command.name?.value === "git" && command.args.at(-1)?.text === TOP) return variables.get(TOP) ?? UNKNOWN;
  if (command.name?.value === "mktemp" && command.args.every((arg) => /^-[dqt]+$/.test(arg.text))) return TEMPORARY;
  const [only, another] = command.args;
  if (command.name?.value === "echo" && only?.type === "Word" && !another) return expandWord(only, variables).join(" ");
  const [redirect] = command.redirects;
  return command.name?.value === "cat" && redirect?.type === "HereDoc" ? redirect.body.text : UNKNOWN;
}

function expandPart(part: WordPart, variables: Variables): string {
  switch (part.type) {
    case "DoubleQuoted":
    case "LocaleString":
      return expandParts(part.parts, variables);
    case "SimpleExpansion":
      return variables.get(part.text.slice(1)) ?? UNKNOWN;
    case "ParameterExpansion": {
      const { operation, prefix, parameter } = part;
      const keepsValue = !operation || (operation.type === "Default" && !operation.operator.endsWith("+"));
      return (keepsValue && !prefix ? variables.get(parameter) : undefined) ?? UNKNOWN;
    }
    case "CommandExpansion":
      return substituted(part, variables);
    default:
      return "value" in part ? part.value : UNKNOWN;
  }
}

export const expandParts = (parts: readonly WordPart[], variables: Variables): string =>
  parts.map((part) => expandPart(part, variables)).join("");

/** What the shell makes of a word, as far as that can be told without running anything. Globs stay as they are. */
export function expandWord({ text, value, parts }: Word, variables: Variables): string[] {
  const braces = parts?.find((part) => part.type === "BraceExpansion" && /^\{[^{}$"']*\}$/.test(part.text));
  const joined = (choice: string): string =>
    parts?.map((part) => (part === braces ? choice : expandPart(part, variables))).join("") ?? value;
  const words = (braces?.text.slice(1, -1).split(",") ?? [""]).map(joined);
  // A home folder with a space in it is still what `$HOME` was meant to name.
  if (/^\$\{?(?!HOME|PWD)\w+\}?$/.test(text)) return words.flatMap((word) => word.split(/[ \t]+/));
  const tilde = /^~([a-z_][\w.-]*)?(?=\/|$)/i.exec(text);
  if (!tilde) return words;
  const home = tilde[1] ? `/home/${tilde[1]}` : (variables.get("HOME") ?? UNKNOWN);
  return words.map((word) => home + word.slice(tilde[0].length));
}
