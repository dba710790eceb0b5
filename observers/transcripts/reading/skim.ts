/** What the first bytes of a line say about it. A line that they say nothing sure about has to be parsed. */
export type Glance =
  | { readonly type: "assistant" }
  | { readonly type: "result"; readonly call: string | undefined }
  | { readonly type: "subagent"; readonly agent: string }
  | { readonly type: "other"; readonly rowType: string; readonly subtype: string | undefined };

const HEAD = 640;
const TAIL = 560;
const CLOSING_BRACE = 125;

// Only fields with plain values are stepped over, so a match is always at the top level of the row.
const PLAIN_FIELDS = String.raw`(?:"\w+":(?:"[^"\\]*(?:\\.[^"\\]*)*"|\w+),)*?`;
const RESULT = String.raw`"type":"user",${PLAIN_FIELDS}"message":\{"role":"user","content":\[\{(?:"tool_use_id":"([\w-]+)"|"type":"tool_result",(?:"tool_use_id":"([\w-]+)")?)()`;
const ASSISTANT = String.raw`(?:"message":\{${PLAIN_FIELDS}"role":"assistant"|"type":"assistant")()`;
const ATTACHMENT = String.raw`"attachment":\{"type":"(\w+)"`;
const TYPED = String.raw`"type":"([\w-]+)",?(?:(?:"subtype"|"data":\{"type"):"(\w+)")?`;
const LINE_START = new RegExp(String.raw`^\{${PLAIN_FIELDS}(?:${RESULT}|${ASSISTANT}|${ATTACHMENT}|${TYPED})`);
const AGENT_AT_END = new RegExp(String.raw`"agentId":"([\w-]+)"\},${PLAIN_FIELDS}"\w+":"[^"]*"\}$`);
const IS_ASSISTANT: Glance = { type: "assistant" };

/** Classifies bytes `start` to `end` of `lines` without decoding more than their two ends. */
export function glanceAt(lines: Buffer, start: number, end: number): Glance | undefined {
  if (lines[end - 1] !== CLOSING_BRACE) return undefined;
  const match = LINE_START.exec(lines.toString("latin1", start, Math.min(end, start + HEAD)));
  if (!match) return undefined;
  if (match[3] !== undefined) return { type: "result", call: match[1] ?? match[2] };
  if (match[4] !== undefined) return IS_ASSISTANT;
  if (match[5] !== undefined) return { type: "other", rowType: "attachment", subtype: match[5] };
  const rowType = match[6] as string;
  const subtype = match[7];
  if (rowType === "progress" && (subtype === undefined || subtype === "agent_progress")) {
    const agent = AGENT_AT_END.exec(lines.toString("latin1", Math.max(start, end - TAIL), end))?.[1];
    return agent === undefined ? undefined : { type: "subagent", agent };
  }
  return { type: "other", rowType, subtype };
}

/** Whether bytes `start` to `end` hold a marker. Ranges must be asked about in order. */
export type MarkerTest = (start: number, end: number) => boolean;

/**
 * Finds a marker once for many lines. Node searches fastest for at most six bytes that start with a rare one, so
 * the search is for `needle`, and each hit is then checked for the `suffix`.
 */
export function markerIn(lines: Buffer, needle: Buffer, suffix = ""): MarkerTest {
  let next = -1;
  return (start, end) => {
    while (next < start) {
      next = lines.indexOf(needle, start);
      while (next >= 0 && suffix !== "") {
        const after = next + needle.length;
        if (lines.toString("latin1", after, after + suffix.length) === suffix) break;
        next = lines.indexOf(needle, after);
      }
      if (next < 0) next = lines.length;
    }
    return next < end;
  };
}
