import { nearestName } from "../../../analyzer/library/find-skill.ts";
import { Refusal } from "../../../data-schema/errors.ts";
import { GUARD_NAMES, type GuardName, isGuardName } from "../../../data-schema/guards.ts";
import { oneLine } from "../../../data-schema/text/printable.ts";

export function guardNamed(given: string): GuardName {
  const name = given.trim().toLowerCase();
  if (isGuardName(name)) return name;
  const nearest = nearestName(name, GUARD_NAMES);
  throw new Refusal(
    `There is no guard named "${oneLine(given, 80)}".`,
    nearest ? `Did you mean ${nearest}?` : `The guards are ${GUARD_NAMES.join(", ")}.`,
    2,
  );
}
