import { shortHash } from "../../data-schema/hash.ts";
import type { Notice } from "../../data-schema/summary.ts";
import { oneLine } from "../../data-schema/text/printable.ts";
import { faultCounts, KEEPS_FAILING } from "../findings/failing-hook.ts";
import { failingHooks, hookPhrase, timeOf } from "../hooks/troubles.ts";
import type { Library } from "../library/model.ts";

/** Hooks that have failed since the last audit. One that did so only once or twice is told of once. */
export function newHookFailures(library: Library, lastAudit: number): Notice[] {
  return failingHooks(library).flatMap((faults) => {
    const recent = faults.filter((fault) => timeOf(fault) > lastAudit);
    const latest = recent.at(-1);
    if (!latest) return [];
    return {
      id: shortHash(`hook ${latest.event} ${latest.hook} ${lastAudit}`),
      time: timeOf(latest),
      text: oneLine(`${hookPhrase(recent)} ${faultCounts(recent)}. Run /audit-skills`),
      repeats: recent.length >= KEEPS_FAILING,
    };
  });
}
