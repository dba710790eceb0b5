import type { Ledger } from "../../data-schema/ledger/ledger.ts";
import { EVENTS, LISTINGS, OUTCOMES, SESSIONS, USAGE, VERSIONS } from "../../data-schema/ledger/streams.ts";
import type { Places } from "../../data-schema/places.ts";
import type { UsageRecord } from "../../data-schema/records/usage.ts";
import type { InstalledSkill } from "../../data-schema/skill.ts";
import { findCheckout } from "../skills/project-root.ts";
import { skillIdentifier } from "./identify.ts";
import { inlineShellMatcher } from "./match-version.ts";
import type { SessionRead } from "./read-session.ts";

/** Gives each record its project and each load its skill, while the disk can still tell. */
export function placeRecords(
  places: Places,
  reads: readonly SessionRead[],
  installed: readonly InstalledSkill[],
): void {
  const identify = skillIdentifier(places, installed);
  const projects = new Map<string, string>();
  for (const { cwd, usage, sessions, events } of reads) {
    if (cwd !== undefined && !projects.has(cwd)) projects.set(cwd, findCheckout(cwd, places.userHome).root);
    for (const record of [...usage, ...sessions, ...events]) record.project = projects.get(cwd ?? "");
    for (const load of usage) load.key = identify(load);
  }
}

export async function saveRecords(places: Places, ledger: Ledger, reads: readonly SessionRead[]): Promise<void> {
  const matchVersion = inlineShellMatcher(places, await ledger.read(VERSIONS));
  const withVersion = (load: UsageRecord): UsageRecord => ({ ...load, version: matchVersion(load) });
  // Outcomes go first, so that a reader never finds a load from a transcript without its work.
  await ledger.add(
    OUTCOMES,
    reads.flatMap(({ outcomes }) => outcomes),
  );
  await ledger.add(
    USAGE,
    reads.flatMap(({ usage }) => usage.map(withVersion)),
  );
  await ledger.add(
    LISTINGS,
    reads.flatMap(({ listings }) => listings),
  );
  await ledger.add(
    SESSIONS,
    reads.flatMap(({ sessions }) => sessions),
  );
  await ledger.add(
    EVENTS,
    reads.flatMap(({ events }) => events),
  );
}
