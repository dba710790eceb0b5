import { type Callout, calloutsFor } from "../../../analyzer/amendments/callouts.ts";
import { diffFor } from "../../../analyzer/amendments/plan.ts";
import { NO_SKILL, stepBefore, stepNamed, timelineOf } from "../../../analyzer/amendments/timeline.ts";
import type { Skill } from "../../../analyzer/library/model.ts";
import type { Places } from "../../../data-schema/places.ts";
import { loadVersion, type VersionFile } from "../../../data-schema/version-store.ts";
import type { Workspace } from "../workspace.ts";

export interface Comparison {
  readonly from: string;
  readonly to: string;
  readonly diff: string;
  readonly callouts: readonly Callout[];
}

export const filesOfVersion = (places: Places, version = NO_SKILL): VersionFile[] =>
  version === NO_SKILL ? [] : loadVersion(places, version);

/** Two stored versions of the skill `key`, such as those of a proposal or an amendment. */
export function compareStored(
  { places, inventory }: Workspace,
  { key, from = NO_SKILL, to }: { readonly key: string; readonly from?: string | undefined; readonly to: string },
): Comparison {
  const [before, after] = [filesOfVersion(places, from), filesOfVersion(places, to)];
  const installed = inventory.skills.find((skill) => skill.key === key);
  return { from, to, diff: diffFor(installed, before, after), callouts: calloutsFor(before, after) };
}

/** Two versions as a person names them. `b` defaults to the current one, and `a` to the one before that. */
export function compareVersions(workspace: Workspace, skill: Skill, a?: string, b?: string): Comparison {
  const steps = timelineOf(skill);
  const to = b === undefined ? (steps.at(-1)?.version ?? NO_SKILL) : stepNamed(skill, steps, b).version;
  const from = (a === undefined ? stepBefore(skill, steps, to) : stepNamed(skill, steps, a)).version;
  return compareStored(workspace, { key: skill.key, from, to });
}
