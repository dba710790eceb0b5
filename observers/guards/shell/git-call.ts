import { resolvePath } from "../paths.ts";
import type { Invocation } from "./invocations.ts";

export interface GitCall {
  readonly subcommand: string;
  readonly args: readonly string[];
  /** After any `-C`. */
  readonly cwd: string;
}

const TAKES_VALUE = /^(?:-[Cc]|--(?:git-dir|work-tree|namespace|config-env))$/;

export function gitCallOf({ program, args, cwd: start }: Invocation): GitCall | undefined {
  if (program !== "git") return undefined;
  let cwd = start;
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] as string;
    if (!arg.startsWith("-")) return { subcommand: arg, args: args.slice(index + 1), cwd };
    if (arg === "-C") cwd = resolvePath(cwd, args[index + 1] ?? ".");
    if (TAKES_VALUE.test(arg)) index++;
  }
  return undefined;
}
