import path from "node:path";
import type { Places } from "../../../data-schema/places.ts";
import { findCheckout } from "../../../observers/skills/project-root.ts";

export type InstallScope = "user" | "project";

export interface InstallOptions {
  readonly scope: InstallScope;
  readonly yes?: boolean;
  readonly json?: boolean;
}

/** The host loads a plugin that it finds in a `skills` folder, with no entry in any settings file. */
export function installFolder(places: Places, scope: InstallScope): string {
  const base =
    scope === "user" ? places.hostConfig : path.join(findCheckout(process.cwd(), places.userHome).top, ".claude");
  return path.join(base, "skills", "skillops");
}

export const installCommand = (scope: InstallScope): string =>
  scope === "user" ? "skillops install" : "skillops install --scope project";
