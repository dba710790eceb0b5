import type { EventRecord } from "../records/event.ts";
import type { FeedbackRecord } from "../records/feedback.ts";
import type { OutcomeRecord } from "../records/outcome.ts";
import type { ListingRecord, SessionRecord } from "../records/session.ts";
import type { UsageRecord } from "../records/usage.ts";
import type { VersionRecord } from "../records/version.ts";
import type { Stream } from "./stream.ts";

const ORIGINAL_BONUS = 100;

export const USAGE: Stream<UsageRecord> = {
  file: "usage.jsonl",
  schema: async () => (await import("../records/usage.ts")).usageSchema,
  // The facts of a load arrive over several rows, so the record that knows more wins.
  rank: (record) =>
    Object.values(record).filter((value) => value !== undefined).length + (record.copied ? 0 : ORIGINAL_BONUS),
};

export const OUTCOMES: Stream<OutcomeRecord> = {
  file: "outcomes.jsonl",
  schema: async () => (await import("../records/outcome.ts")).outcomeSchema,
  rank: (record) => record.evidence,
};

export const FEEDBACK: Stream<FeedbackRecord> = {
  file: "feedback.jsonl",
  schema: async () => (await import("../records/feedback.ts")).feedbackSchema,
};

export const VERSIONS: Stream<VersionRecord> = {
  file: "versions.jsonl",
  schema: async () => (await import("../records/version.ts")).versionSchema,
};

export const SESSIONS: Stream<SessionRecord> = {
  file: "sessions.jsonl",
  schema: async () => (await import("../records/session.ts")).sessionSchema,
  rank: (record) => record.evidence,
};

export const LISTINGS: Stream<ListingRecord> = {
  file: "listings.jsonl",
  schema: async () => (await import("../records/session.ts")).listingSchema,
};

export const EVENTS: Stream<EventRecord> = {
  file: "events.jsonl",
  schema: async () => (await import("../records/event.ts")).eventSchema,
};
