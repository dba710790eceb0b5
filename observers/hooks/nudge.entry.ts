import { takeNudge } from "./nudge.ts";
import { runHook } from "./run-hook.ts";

/** Hosts that do not say whether a person is there still say when a program started them, as with `claude -p`. */
const isAttended = ({
  CLAUDE_CODE_SESSION_ATTENDED: attended,
  CLAUDE_CODE_ENTRYPOINT: entry,
}: NodeJS.ProcessEnv): boolean => (attended === undefined ? !entry?.startsWith("sdk") : attended === "1");

runHook("nudge", async ({ source }, places) => {
  if (typeof source !== "string" || source === "compact" || !isAttended(process.env)) return undefined;
  const line = await takeNudge(places, Date.now());
  // From a hook that is not async, `systemMessage` reaches the person and not the model.
  return line ? { systemMessage: line } : undefined;
});
