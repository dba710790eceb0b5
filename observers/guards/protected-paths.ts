import { existsSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { configFile } from "../../data-schema/config.ts";
import { isSystemError } from "../../data-schema/errors.ts";
import { changesOf } from "./changes-of.ts";
import { block, type Fire, firstOf, type Guard, type Occasion } from "./guard.ts";
import { pathInProject, resolvePath, UNKNOWN } from "./paths.ts";
import { verdictOf } from "./patterns.ts";
import type { Change } from "./shell/changes.ts";

const ADVICE = {
  git: "It belongs to git. Use a git command instead.",
  dependencies: "The next install overwrites it. Change the dependency through the package manager, or patch it there.",
  env: "It holds secrets. Put the variable's name in .env.example, and ask the user to set its value.",
  "lock-file": "It is generated. Edit the manifest, then run the package manager.",
  "host-settings": "It sets what you may do. Show the user the change, and let them make it.",
  configured: "The user listed it. Ask them to make this change.",
};
type RuleName = keyof typeof ADVICE;

const LOCK_FILES = new Set(
  (
    "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock cargo.lock go.sum " +
    "gemfile.lock poetry.lock uv.lock pdm.lock pipfile.lock composer.lock mix.lock flake.lock pubspec.lock " +
    "podfile.lock package.resolved packages.lock.json gradle.lockfile"
  ).split(" "),
);

/** By name rather than by pattern: compiling forty patterns would take a quarter of the time that a guard has. */
function builtInRule(relative: string): RuleName | undefined {
  const names = relative.toLowerCase().split("/");
  const name = names.at(-1) as string;
  if (names.includes(".git")) return "git";
  if (names.includes("node_modules")) return "dependencies";
  if (names.some((each) => /^\.env(?!.*\.(?:example|sample|template|dist)$)/.test(each))) return "env";
  if (LOCK_FILES.has(name)) return "lock-file";
  const isSettings = names.at(-2) === ".claude" && (name === "settings.json" || name === "settings.local.json");
  return isSettings || name === ".claude.json" || name === ".mcp.json" ? "host-settings" : undefined;
}

/** Follows links, also one whose target does not exist yet and those in the folders above a new file. */
function realPath(file: string, linksLeft = 8): string {
  try {
    return resolvePath(realpathSync.native(file), ".");
  } catch (error) {
    if (!isSystemError(error)) return file;
  }
  if (dirname(file) === file) return file;
  const folder = realPath(dirname(file), linksLeft);
  try {
    return linksLeft > 0 ? realPath(resolvePath(folder, readlinkSync(file)), linksLeft - 1) : file;
  } catch {
    return resolvePath(folder, basename(file));
  }
}

/** Tells which rule protects a resolved file. The person's patterns come first, so a `!` lifts any other rule. */
function rulebook(occasion: Occasion, patterns: readonly string[]): (file: string) => RuleName | undefined {
  const { places } = occasion;
  const configuredVerdict = verdictOf(patterns);
  const settings = [join(places.hostConfig, "settings.json"), configFile(places)];
  return (file) => {
    const relative = pathInProject(occasion, file) ?? file.replace(/^(?:[A-Za-z]:)?\/+/, "");
    if (relative === "") return undefined;
    const verdict = configuredVerdict(relative);
    if (verdict !== undefined) return verdict ? "configured" : undefined;
    return settings.some((own) => resolvePath(own, ".") === file) ? "host-settings" : builtInRule(relative);
  };
}

function isHarmless(rule: RuleName, { file, kind }: Change, occasion: Occasion): boolean {
  // Removing these is the usual cure for a broken install or a crashed git, and a tool makes them again.
  if (kind === "remove")
    return rule === "dependencies" || rule === "lock-file" || (rule === "git" && file.endsWith(".lock"));
  const isBackup = kind === "copy-in" && !pathInProject(occasion, file) && !existsSync(file);
  return isBackup && (rule === "env" || rule === "lock-file");
}

export const guard: Guard = (occasion, { paths = [] }) => {
  const changes = changesOf(occasion);
  if (changes.length === 0) return undefined;
  const ruleFor = rulebook(occasion, paths);
  return firstOf(changes, (change): Fire | undefined => {
    const { file, route, kind } = change;
    // Removing a link leaves its target alone.
    const real = kind === "remove" ? resolvePath(realPath(dirname(route)), basename(route)) : realPath(route);
    return firstOf(new Set([file, real]), (name) => {
      const rule = ruleFor(name);
      if (rule === undefined || isHarmless(rule, change, occasion)) return undefined;
      const shown = (pathInProject(occasion, name) ?? name).replaceAll(UNKNOWN, "…");
      return block(rule, `${JSON.stringify(shown)} is protected. ${ADVICE[rule]}`);
    });
  });
};
