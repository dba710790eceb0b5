import path from "node:path";
import type { Places } from "../../../data-schema/places.ts";

export type InstallScope = "user" | "project";

export interface InstallOptions {
  readonly scope: InstallScope;
  readonly yes?: boolean;
  readonly json?: boolean;
}

/**
 * The host loads a plugin that it finds in a `skills` folder, with no entry in any settings file. For a project it
 * looks only in the folder that the session starts in.
 */
export const installFolder = (places: Places, scope: InstallScope): string =>
  path.resolve(scope === "user" ? places.hostConfig : ".claude", "skills", "skillops");

export const scopeOption = (scope: InstallScope): string => (scope === "user" ? "" : ` --scope ${scope}`);
