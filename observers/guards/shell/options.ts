import { parseArgs } from "node:util";

export interface Options {
  /** Takes names without dashes. */
  readonly has: (...names: string[]) => boolean;
  readonly valueOf: (...names: string[]) => string | undefined;
  readonly operands: readonly string[];
  /** The arguments from the first operand on. */
  readonly rest: readonly string[];
}

/** Reads arguments as GNU programs do: `-rf`, `--force`, `-m text`, `--`. `valued` names the options with a value. */
export function readOptions(args: readonly string[], valued = ""): Options {
  const options = Object.fromEntries(valued.split(" ").map((name) => [name, { type: "string" } as const]));
  const { tokens, positionals } = parseArgs({ args: [...args], options, strict: false, tokens: true });
  const given = new Map(tokens.flatMap((token) => (token.kind === "option" ? [[token.name, token.value]] : [])));
  return {
    has: (...names) => names.some((name) => given.has(name)),
    valueOf: (...names) => names.map((name) => given.get(name)).find((value) => value !== undefined),
    operands: positionals,
    rest: args.slice(tokens.find(({ kind }) => kind === "positional")?.index ?? args.length),
  };
}
