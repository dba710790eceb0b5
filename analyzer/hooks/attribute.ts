import { isOurHook, type Registration } from "../../data-schema/host-hook.ts";
import type { HookTrouble } from "../../data-schema/records/event.ts";

const DEFAULT_TIMEOUT_MS = 600_000;
const NAMES = /^[\w|, -]+$/;

export const runsIn = ({ onlyIn }: Registration, project: string | undefined): boolean =>
  onlyIn === undefined || project === undefined || onlyIn.includes(project);

/** The names that a matcher lists. Undefined for a pattern, and for one that matches everything. */
export const namesIn = (matcher: string): string[] | undefined =>
  NAMES.test(matcher) ? matcher.split(/[|,]/).map((name) => name.trim().replace(/^Task$/, "Agent")) : undefined;

export function matches(matcher: string, subject: string | undefined): boolean {
  if (subject === undefined || matcher === "" || matcher === "*") return true;
  try {
    return namesIn(matcher)?.includes(subject.replace(/^Task$/, "Agent")) ?? new RegExp(matcher).test(subject);
  } catch {
    // The host matches nothing with a pattern that does not compile.
    return false;
  }
}

function couldLeave(hook: Registration, { trouble, suspect, withinMs }: HookTrouble): boolean {
  if (suspect === "http") return hook.type === "http";
  if (hook.isAsync !== (suspect === "async")) return false;
  return trouble !== "timeout" || withinMs === undefined || (hook.timeoutMs ?? DEFAULT_TIMEOUT_MS) <= withinMs;
}

/**
 * The registered hooks that can be behind trouble for which the host named none. `accountedFor` holds the ids of the
 * hooks that ended otherwise in the same firing.
 */
export function suspectsOf(
  trouble: HookTrouble,
  registrations: readonly Registration[],
  accountedFor: ReadonlySet<string>,
): Registration[] {
  if (trouble.suspect === undefined) return [];
  return registrations.filter(
    (hook) =>
      hook.event === trouble.event &&
      !isOurHook(hook.command) &&
      runsIn(hook, trouble.project) &&
      matches(hook.matcher, trouble.subject) &&
      couldLeave(hook, trouble) &&
      !hook.ids.some((id) => accountedFor.has(id)),
  );
}
