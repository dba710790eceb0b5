import ignore from "ignore";

/** People write `./a` and `a\b`, which in gitignore's own reading match nothing. Before these few, `\` still escapes. */
const respelled = (pattern: string): string => pattern.replace(/\\(?![#! [\]])/g, "/").replace(/^(!?)\.\//, "$1/");

/** gitignore has no `{a,b}`, but the globs of most other tools do. */
function alternatives(pattern: string): string[] {
  const [braces, choices] = /\{([^{},]*,[^{}]*)\}/.exec(pattern) ?? [];
  if (!braces || !choices) return [pattern];
  return choices.split(/, */).flatMap((choice) => alternatives(pattern.replace(braces, () => choice)));
}

/** The patterns of a list that is separated by commas, other than those between braces. */
export const patternsIn = (list: string): string[] =>
  list.split(/,(?!(?:[^{}]|\{[^{}]*\})*\})/).map((pattern) => pattern.trim());

/** Matches gitignore-style patterns: true if they take a path, false if a `!` spares it, undefined if none is about it. */
export function verdictOf(given: readonly string[]): (relative: string) => boolean | undefined {
  const patterns = given.flatMap(alternatives).map(respelled);
  if (patterns.length === 0) return () => undefined;
  const matcher = (list: readonly string[]): ignore.Ignore => ignore({ allowRelativePaths: true }).add(list);
  const all = matcher(patterns);
  const negated = matcher(patterns.flatMap((pattern) => (pattern.startsWith("!") ? pattern.slice(1) : [])));
  return (relative) => all.ignores(relative) || (negated.ignores(relative) ? false : undefined);
}
