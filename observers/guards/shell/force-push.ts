// Branches are read from git's files: starting git would take longer than the rest of the decision.
import { readFileSync, statSync } from "node:fs";
import { join, normalize, resolve } from "node:path";
import { findCheckout } from "../../skills/project-root.ts";
import { type GitCall, gitCallOf } from "./git-call.ts";
import type { Invocation } from "./invocations.ts";
import { readOptions } from "./options.ts";

/** What follows `prefix` in one of git's pointer files. */
function pointerIn(file: string, prefix: string): string | undefined {
  const text = statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, "utf8").trim() : "";
  return text.startsWith(prefix) ? text.slice(prefix.length) : undefined;
}

function currentBranch(top: string): string | undefined {
  const gitFolder = resolve(top, pointerIn(join(top, ".git"), "gitdir: ") ?? ".git");
  return pointerIn(join(gitFolder, "HEAD"), "ref: refs/heads/");
}

function branchEnteredBy({ subcommand, args }: GitCall): string | undefined {
  if (subcommand !== "checkout" && subcommand !== "switch") return undefined;
  const { valueOf: given, operands } = readOptions(args, "b B c C orphan create");
  const restoresFiles = args.includes("--") || operands.length > 1 || operands[0] === ".";
  return given("b", "B", "c", "C", "orphan", "create") ?? (restoresFiles ? undefined : operands[0]);
}

/** The branches that a push overwrites. `*` is all of them, and `HEAD` the one that is checked out. */
function forcedBy(args: readonly string[]): { readonly remote: string; readonly branches: readonly string[] } {
  const { has, operands } = readOptions(args, "o push-option repo receive-pack exec");
  const [remote = "origin", ...refspecs] = operands;
  if (has("n", "dry-run", "h", "help")) return { remote, branches: [] };
  const isForced = has("f", "force", "force-with-lease", "mirror");
  const implied = has("all", "branches", "mirror") ? ["*"] : has("tags") ? [] : ["HEAD"];
  const forced = (refspecs.length > 0 ? refspecs : implied).filter((refspec) => isForced || refspec.startsWith("+"));
  return { remote, branches: forced.map((refspec) => refspec.replace(/^\+?(?:.*:)?(?:(?:refs\/)?heads\/)?/, "")) };
}

/** The default branch that a script would force-push to: `main`, `master`, or the one that the remote names. */
export function forcedDefaultBranch(invocations: readonly Invocation[], userHome: string): string | undefined {
  const entered = new Map<string, string>();
  for (const call of invocations.flatMap((invocation) => gitCallOf(invocation) ?? [])) {
    const next = branchEnteredBy(call);
    const push = call.subcommand === "push" ? forcedBy(call.args) : undefined;
    if (next === undefined && !push?.branches.length) continue;
    const { top, root } = findCheckout(normalize(call.cwd), userHome);
    if (next !== undefined) entered.set(top, next);
    if (!push) continue;
    const remoteRefs = `refs/remotes/${push.remote}/`;
    const named = pointerIn(join(root, ".git", remoteRefs, "HEAD"), `ref: ${remoteRefs}`);
    for (const given of push.branches) {
      if (given === "*") return named ?? "the default branch";
      const branch = given === "HEAD" || given === "@" ? (entered.get(top) ?? currentBranch(top)) : given;
      if (branch !== undefined && [named, "main", "master"].includes(branch)) return branch;
    }
  }
  return undefined;
}
