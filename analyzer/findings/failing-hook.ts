import { commonest } from "../../data-schema/group.ts";
import type { HookTrouble } from "../../data-schema/records/event.ts";
import { day } from "../../data-schema/text/dates.ts";
import { plural } from "../../data-schema/text/figures.ts";
import { failingHooks, hookPhrase, timeOf } from "../hooks/troubles.ts";
import type { Finding, Rule } from "./finding.ts";

/** Fewer faults than this may be bad luck. */
export const KEEPS_FAILING = 3;

const FIX_BY_EXIT_CODE = new Map<number | undefined, string>([
  [126, "Make its script executable with `chmod +x`."],
  [127, "Its program was not found. Install it, give its full path, or remove the hook."],
]);

/** "failed 3 times and timed out 1 time" */
export function faultCounts(faults: readonly HookTrouble[]): string {
  const timeouts = faults.filter(({ trouble }) => trouble === "timeout").length;
  const counts = [
    ["failed", faults.length - timeouts],
    ["timed out", timeouts],
  ] as const;
  return counts
    .flatMap(([verb, count]) => (count === 0 ? [] : `${verb} ${count === 1 ? "once" : plural(count, "time")}`))
    .join(" and ");
}

/** `faults` are one hook's, oldest first. */
export function failingHookFinding(faults: readonly HookTrouble[], command?: string): Finding {
  const last = faults.at(-1) as HookTrouble;
  const exitCode = commonest(faults.map((fault) => fault.exitCode));
  const alike = faults.filter((fault) => fault.exitCode === exitCode);
  const signature = commonest(alike.map((fault) => (/\w/.test(fault.signature ?? "") ? fault.signature : undefined)));
  const cause = [exitCode && `exit ${exitCode}`, signature && `"${signature}"`].filter(Boolean).join(", ");
  const isTimeout = commonest(faults.map(({ trouble }) => trouble)) === "timeout";
  return {
    kind: isTimeout ? "hook-timeout" : "hook-failing",
    skill: null,
    key: null,
    subject: `${last.event} ${last.hook ?? last.suspect ?? ""}`.trim(),
    severity: faults.length < KEEPS_FAILING ? "info" : "warning",
    message: `${hookPhrase(faults, command)} ${faultCounts(faults)}, last on ${day(timeOf(last))}${cause && ` (${cause})`}.`,
    fix: isTimeout
      ? 'Make it faster, raise its "timeout", or give it "async": true if nothing waits for its answer.'
      : (FIX_BY_EXIT_CODE.get(exitCode) ?? "Run its command by hand to see the error, and repair or remove it."),
  };
}

/** From the ledger alone, so that the audit need not read every project's hooks. */
export const failingHook: Rule = (library) =>
  failingHooks(library).map((faults) => {
    const finding = failingHookFinding(faults);
    return { ...finding, fix: `${finding.fix} \`skillops hooks\` shows where it is registered.` };
  });
