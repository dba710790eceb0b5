import fs from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import shippedHooks from "../../../observers/hooks.json";

/** What the host needs of the package, besides the hooks file. The bundles have no dependencies. */
const COPIED = [".claude-plugin/plugin.json", "commands/*.md", "dist/**", "LICENSE"];

/** The content of an install made by the running skillops, by path within its folder. */
export function pluginFiles(): ReadonlyMap<string, Buffer> {
  const packageRoot = path.resolve(__filename, "../..");
  const names = globSync(COPIED, { cwd: packageRoot }).sort();
  const files = new Map<string, Buffer>(names.map((name) => [name, fs.readFileSync(path.join(packageRoot, name))]));
  // Last, so that no hook is registered before its script is there.
  return files.set("observers/hooks.json", Buffer.from(`${JSON.stringify(shippedHooks, null, 2)}\n`));
}
