// What `sync` works out ahead of time, so that a session's start reads two small files and analyses nothing.
import fs from "node:fs";
import path from "node:path";
import { readCache, writeCache } from "./cache.ts";
import { isSystemError } from "./errors.ts";
import { type Places, PRIVATE_FILE, PRIVATE_FOLDER } from "./places.ts";

/** Something that the person should hear about. */
export interface Notice {
  /** The same for as long as it is the same news. */
  readonly id: string;
  /** When its latest evidence came, in epoch milliseconds. An audit after that settles it. */
  readonly time: number;
  /** Whole sentences that name the skill and the command to run. */
  readonly text: string;
  /** Trouble is repeated until an audit. Other news is told once. */
  readonly repeats: boolean;
}

export interface Summary {
  /** The most urgent first. */
  readonly notices: readonly Notice[];
  /** The runs since the last audit, or all of them if there was none. */
  readonly unaudited?: {
    readonly runs: number;
    readonly firstTime: number;
    readonly busiestSkill: string;
  };
}

const SUMMARY = "summary";

export const readSummary = (places: Places): Summary | undefined => readCache<Summary>(places, SUMMARY);

export const writeSummary = (places: Places, summary: Summary): void => writeCache(places, SUMMARY, summary);

const lastAuditFile = (places: Places): string => path.join(places.data, "last-audit");

/** In epoch milliseconds; undefined if there has been none. */
export function readLastAudit(places: Places): number | undefined {
  const file = lastAuditFile(places);
  return (fs.existsSync(file) && Date.parse(fs.readFileSync(file, "utf8").trim())) || undefined;
}

/** Resets the nudge. An audit is still worth showing where this cannot be saved, so that is not an error. */
export function markAudited(places: Places, now: number): void {
  try {
    fs.mkdirSync(places.data, { recursive: true, mode: PRIVATE_FOLDER });
    fs.writeFileSync(lastAuditFile(places), `${new Date(now).toISOString()}\n`, { mode: PRIVATE_FILE });
  } catch (error) {
    if (!isSystemError(error)) throw error;
  }
}
