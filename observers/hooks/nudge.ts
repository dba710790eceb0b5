import { loadConfig } from "../../data-schema/config.ts";
import type { Config } from "../../data-schema/config-schema.ts";
import type { Places } from "../../data-schema/places.ts";
import { type Notice, readLastAudit, readSummary, type Summary } from "../../data-schema/summary.ts";
import { DAY_MS, plural } from "../../data-schema/text/figures.ts";
import { claimNudge, readShownNudges, todaysNudge } from "./nudge-log.ts";

function overdueAudit(summary: Summary, lastAudit: number | undefined, config: Config, now: number): Notice[] {
  // The summary can be older than the last audit.
  const unaudited = (summary.unaudited?.firstTime ?? 0) > (lastAudit ?? 0) ? summary.unaudited : undefined;
  const days = Math.floor((now - (lastAudit ?? unaudited?.firstTime ?? now)) / DAY_MS);
  if (days < config.auditAfterDays && (unaudited?.runs ?? 0) < config.auditAfterRuns) return [];
  const since = lastAudit === undefined ? "and no audit yet" : "since the last audit";
  const age = lastAudit !== undefined && days > 0 ? `, ${plural(days, "day")} ago` : "";
  const runs = unaudited
    ? `${plural(unaudited.runs, "skill run")} (most used: ${unaudited.busiestSkill})`
    : "No skill runs";
  return [{ id: "overdue", time: now, repeats: true, text: `${runs} ${since}${age}. Run /audit-skills` }];
}

/** The line to show now, if there is one. It counts as shown. */
export async function takeNudge(places: Places, now: number): Promise<string | undefined> {
  const shown = readShownNudges(places);
  const summary = todaysNudge(shown, now) ? undefined : readSummary(places);
  if (!summary) return undefined;
  const { config } = await loadConfig(places, summary.settings);
  if (!config.nudge) return undefined;

  const lastAudit = readLastAudit(places);
  const open = summary.notices.filter(({ time }) => time > (lastAudit ?? 0));
  const notice =
    open.find(({ id }) => !shown.some((earlier) => earlier.notice === id)) ??
    [...open, ...overdueAudit(summary, lastAudit, config, now)].find(({ repeats }) => repeats);
  return notice && claimNudge(places, notice.id, now) ? `skillops: ${notice.text}` : undefined;
}
