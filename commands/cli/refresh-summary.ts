import { summarise } from "../../analyzer/notices/summarise.ts";
import { loadConfig } from "../../data-schema/config.ts";
import { readLastAudit, writeSummary } from "../../data-schema/summary.ts";
import type { Workspace } from "./workspace.ts";

/** Prepares what the next session's nudge may say. The workspace must hold all of history, unfiltered. */
export async function refreshSummary({ places, library }: Workspace): Promise<void> {
  writeSummary(places, { ...summarise(library, readLastAudit(places) ?? 0), settings: await loadConfig(places) });
}
