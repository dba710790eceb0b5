import ignore from "ignore";

/** Matches gitignore-style patterns: true if they take a path, false if a `!` spares it, undefined if none is about it. */
export function verdictOf(patterns: readonly string[]): (relative: string) => boolean | undefined {
  if (patterns.length === 0) return () => undefined;
  const matcher = (list: readonly string[]): ignore.Ignore => ignore({ allowRelativePaths: true }).add(list);
  const all = matcher(patterns);
  const negated = matcher(patterns.flatMap((pattern) => (pattern.startsWith("!") ? pattern.slice(1) : [])));
  return (relative) => all.ignores(relative) || (negated.ignores(relative) ? false : undefined);
}
