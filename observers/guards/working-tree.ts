import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

export interface WorkingTree {
  readonly branch: string;
  /** Absent before the first commit. */
  readonly commit: string | undefined;
  /** From the top of the tree. */
  readonly changed: readonly string[];
  readonly untracked: readonly string[];
}

/** Git's output, or undefined outside a repository. It takes no lock and starts no helper. */
export function git(top: string, ...args: string[]): string | undefined {
  if (!existsSync(join(top, ".git"))) return undefined;
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const { error, status, stdout } = spawnSync(
    "git",
    ["-C", top, "--no-optional-locks", "-c", "core.fsmonitor=false", ...args],
    // Windows looks for a program in the working folder first, so that must not be the repository.
    { cwd: dirname(process.execPath), encoding: "utf8", timeout: 4000, maxBuffer: 2 ** 26 },
  );
  if (error) throw error;
  return status === 0 ? stdout : undefined;
}

export function readWorkingTree(top: string): WorkingTree | undefined {
  const lines = git(top, "status", "--porcelain=v2", "--branch", "--no-renames", "-uall", "-z")?.split("\0");
  if (!lines) return undefined;
  const after = (start: RegExp): string[] => lines.flatMap((line) => (start.test(line) ? line.replace(start, "") : []));
  return {
    branch: after(/^# branch\.head /)[0] ?? "",
    commit: after(/^# branch\.oid (?!\()/)[0],
    changed: after(/^(?:1 (?:\S+ ){7}|u (?:\S+ ){9})/),
    untracked: after(/^\? /),
  };
}
