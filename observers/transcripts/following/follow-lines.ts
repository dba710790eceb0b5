import { parseLine } from "../reading/row.ts";
import { type Glance, glanceAt, markerIn } from "../reading/skim.ts";
import { countRow, followRow, matters } from "./follow-row.ts";
import { STOP_ERRORS, STOP_SUMMARY } from "./hook-trouble.ts";
import { followSuccess, needsWholeResult } from "./results.ts";
import { entry, type Following, type Thread, threadKey } from "./state.ts";

/** Takes whole lines of `file`, starting at its byte `offset`, into the session's state. */
export type LineFollower = (following: Following, thread: Thread, file: string, lines: Buffer, offset: number) => void;

const NEWLINE = 10;
const RETURN = 13;
const SKILL_CALL = Buffer.from('Skill"');
const ERROR_FLAG = Buffer.from("_error");
const NEXT_ROW = Buffer.from('}{"');
const NEXT_BLOCK = Buffer.from('},{"');

/** Whether any row of the thread may matter: it works for a run, awaits a result, or has yet to show its model. */
function isBusy({ current, pending, agent, hasSpoken }: Thread): boolean {
  for (const _ in pending) return true;
  return current !== undefined || (agent !== undefined && !hasSpoken);
}

export function followLine(following: Following, thread: Thread, file: string, line: Buffer, offset: number): void {
  const { rows, isMalformed } = parseLine(line);
  if (isMalformed) following.session.skippedLines++;
  for (const { row, start } of rows) followRow(following, thread, row, { file, offset: offset + start });
}

/** Parses only the lines that can change the state. It must give the same runs as parsing every line. */
export const followLines: LineFollower = (following, thread, file, lines, offset) => {
  const { session } = following;
  const hasSkillCall = markerIn(lines, SKILL_CALL);
  const hasError = markerIn(lines, ERROR_FLAG, '":true');
  const hasSecondRow = markerIn(lines, NEXT_ROW);
  const hasSecondBlock = markerIn(lines, NEXT_BLOCK);

  /** Does what a line calls for if a glance is enough, and says whether it was. */
  function settle(glance: Glance, start: number, end: number): boolean {
    switch (glance.type) {
      case "assistant":
        return !isBusy(thread) && !hasSkillCall(start, end);
      case "result": {
        const call = entry(thread.pending, glance.call);
        if (glance.call === undefined || hasError(start, end) || session.hasEmbeddedRun) return false;
        if ((call && needsWholeResult(call)) || (isBusy(thread) && hasSecondBlock(start, end))) return false;
        followSuccess(following, thread, file, glance.call);
        return true;
      }
      case "subagent": {
        if (following.agentsWithFiles.has(glance.agent)) return true;
        const agent = entry(session.threads, threadKey(glance.agent));
        return agent !== undefined && !isBusy(agent) && !hasSkillCall(start, end);
      }
      case "other":
        if (glance.subtype === STOP_SUMMARY) return !lines.subarray(start, end).includes(STOP_ERRORS);
        return !matters(glance.rowType, glance.subtype);
    }
  }

  for (let start = 0, next = 0; start < lines.length; start = next) {
    next = lines.indexOf(NEWLINE, start) + 1;
    const end = lines[next - 2] === RETURN ? next - 2 : next - 1;
    if (end <= start) continue;
    const glance = hasSecondRow(start, end) ? undefined : glanceAt(lines, start, end);
    if (glance && settle(glance, start, end)) countRow(session, glance.type === "other" ? glance.rowType : "user");
    else followLine(following, thread, file, lines.subarray(start, end), offset + start);
  }
};
