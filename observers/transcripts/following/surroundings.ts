import { shortHash } from "../../../data-schema/hash.ts";
import { FORMAT_VERSION } from "../../../data-schema/ledger/stream.ts";
import { type Fields, fields, text } from "../reading/row.ts";
import type { Step } from "./state.ts";
import { isoTime } from "./work.ts";

const LISTED_SKILL = /^- (\S+?)(?: \(\S+\))?(?:: (.*))?$/;

/** The skills that the model was offered. A description can run over several lines and hold a list of its own. */
export function followListing(step: Step, listing: Fields): void {
  const names = Array.isArray(listing.names) ? new Set<unknown>(listing.names) : undefined;
  const descriptions = new Map<string, number>();
  let current: string | undefined;
  for (const line of (text(listing.content) ?? "").split("\n")) {
    const [, name, description = ""] = LISTED_SKILL.exec(line) ?? [];
    if (name !== undefined && (names?.has(name) ?? /^[\w.:-]+$/.test(name))) {
      current = name;
      descriptions.set(name, description.length);
    } else if (current !== undefined) descriptions.set(current, (descriptions.get(current) ?? 0) + line.length + 1);
  }
  const id = shortHash(JSON.stringify([...descriptions]));
  if (descriptions.size === 0 || step.session.listings.includes(id)) return;
  step.session.listings.push(id);
  step.listings.push({ v: FORMAT_VERSION, id, ts: isoTime(step.time), descriptions: Object.fromEntries(descriptions) });
}

export function followCompaction({ row, events, session, time }: Step): void {
  const id = text(row.uuid);
  const trigger = text(fields(row.compactMetadata).trigger);
  if (id) events.push({ v: FORMAT_VERSION, id, ts: isoTime(time), kind: "compaction", session: session.id, trigger });
}
