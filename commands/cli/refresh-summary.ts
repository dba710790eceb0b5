import { summarise } from "../../analyzer/notices/summarise.ts";
import { readLastAudit, writeSummary } from "../../data-schema/summary.ts";
import type { Workspace } from "./workspace.ts";

/** Prepares what the next session's nudge may say. The workspace must hold all of history, unfiltered. */
export function refreshSummary({ places, library }: Workspace): void {
  writeSummary(places, summarise(library, readLastAudit(places) ?? 0));
}
