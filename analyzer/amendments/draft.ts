import { inStyleOf } from "../../data-schema/patch-text.ts";
import type { Proposal } from "../../data-schema/proposals.ts";
import type { AnsweredFinding } from "../../data-schema/records/amendment.ts";
import type { VersionFile } from "../../data-schema/version-store.ts";

/** A change that someone has in mind, before it is checked and staged. `before` is empty for a new skill. */
export interface Draft {
  readonly before: readonly VersionFile[];
  readonly after: readonly VersionFile[];
  readonly author: Proposal["author"];
  readonly reason: string;
  readonly findings: readonly AnsweredFinding[];
}

/** The files with one of them added, or rewritten with its own line endings and mode. */
export function withFile(files: readonly VersionFile[], path: string, content: string | Buffer): VersionFile[] {
  const old = files.find((file) => file.path === path);
  const bytes = old ? inStyleOf(old.bytes, Buffer.from(content)) : Buffer.from(content);
  return [...files.filter((file) => file !== old), { path, bytes, executable: old?.executable ?? false }];
}
