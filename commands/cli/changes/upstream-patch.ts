import path from "node:path";
import type { Target } from "../../../analyzer/amendments/plan.ts";
import { unifiedDiff } from "../../../data-schema/patch.ts";
import { identityOf } from "../../../data-schema/skill.ts";
import { pathOnDisk } from "../../../data-schema/skill-files.ts";
import { overlayOf } from "../overlays/overlay.ts";
import type { Workspace } from "../workspace.ts";
import { filesOfVersion } from "./comparison.ts";

export interface Versions {
  readonly from?: string | undefined;
  readonly to: string;
}

/** All that the skill's overlay changes in its author's text, however many amendments that took. */
export function wholeOverlay(workspace: Workspace, { key }: Target): Versions | undefined {
  const overlay = overlayOf(workspace, key);
  return overlay && { from: overlay.base, to: overlay.version };
}

/** A proposal as the author would have to make it: the author has none of the overlay that it may build on. */
export function fromUpstream(workspace: Workspace, target: Target, { from, to }: Versions): Versions {
  const overlay = overlayOf(workspace, target.key);
  return { from: overlay && from === overlay.version ? overlay.base : from, to };
}

/** For `git apply` in the root of the skill's plugin or project, or else in the skill's own folder. */
export function patchFor({ places }: Workspace, target: Target, { from, to }: Versions): string {
  const root = target.plugin?.root ?? identityOf(target.key).project ?? path.dirname(target.file);
  const nameOf = (name: string): string => path.relative(root, pathOnDisk(target, name)).replaceAll(path.sep, "/");
  return unifiedDiff(filesOfVersion(places, from), filesOfVersion(places, to), nameOf);
}
