import { merge } from "./merge.ts";
import { templateOf, unservableSlot } from "./template.ts";

/** A change to a skill's body. */
export interface Patch {
  readonly base: string;
  readonly patched: string;
}

/** The body that a patch makes of `upstream`, or undefined if it does not fit or could no longer be served. */
export function rebase({ base, patched }: Patch, upstream: string, declared: unknown): string | undefined {
  const merged = merge(base, patched, upstream);
  if (merged === undefined) return undefined;
  return unservableSlot(templateOf(upstream, declared), templateOf(merged, declared), true) ? undefined : merged;
}
