import { UNKNOWN } from "../paths.ts";
import { foundBy } from "./find.ts";
import type { Invocation } from "./invocations.ts";

/** What a command prints, for those that only pass text on. */
export function printedBy({ program, args, input }: Invocation): string | undefined {
  if (program === "tee" || (program === "cat" && args.every((arg) => arg === "-"))) return input;
  const lines = (text: string): string => text.replace(/(?:\\r)?\\[n0]/g, "\n");
  if (program === "get-childitem") return args.length > 1 ? undefined : `${args[0] ?? "."}/*`;
  if (program === "find" && !args.some((arg) => /^-(?:exec|printf)/.test(arg))) {
    // Split at a space, a path would name another folder.
    return foundBy(args)
      .map((file) => (/\s/.test(file) ? UNKNOWN : file))
      .join("\n");
  }
  if (program === "echo") return lines(args.filter((arg) => !/^-[neE]+$/.test(arg)).join(" "));
  if (program !== "printf") return undefined;
  const [format = "", ...values] = args;
  return lines([format.replace(/%[sb]/g, () => values.shift() ?? ""), ...values].join("\n"));
}
