import { auditLibrary } from "../../../analyzer/health/audit.ts";
import { buildLibrary } from "../../../analyzer/library/build.ts";
import { DAY_MS } from "../../../data-schema/text/figures.ts";
import type { Requests, Scope, Snapshot } from "../../../tui/backend.ts";
import { refreshWorkspace, type Workspace } from "../workspace.ts";
import { type Prepared, prepare } from "./actions.ts";
import { analyse, healthWithKey } from "./analysis.ts";
import { diffReport, proposalRows, versionRows } from "./changes.ts";
import { hookRows } from "./hooks.ts";
import { latestRunsReport, runReport, runRows } from "./runs.ts";
import { snapshotOf, summaryReport } from "./skills.ts";
import { trendRows } from "./trends.ts";
import { verdictReport, verdictRows } from "./verdicts.ts";

type Handlers = {
  [Name in keyof Requests]: (
    ...args: Parameters<Requests[Name]>
  ) => ReturnType<Requests[Name]> | Promise<ReturnType<Requests[Name]>>;
};

export interface Service {
  readonly requests: Handlers;
  workspace(): Workspace;
  refresh(): Promise<void>;
}

const HOUR_MS = DAY_MS / 24;

function scoreAWeekAgo({ records, inventory, library: { selection, now } }: Workspace): number | null {
  return auditLibrary(buildLibrary(records, inventory.skills, { ...selection, until: now - 7 * DAY_MS }, now)).score;
}

/** Answers the dashboard's requests from the latest workspace, and publishes a snapshot of each. */
export function openService(first: Workspace, publish: (snapshot: Snapshot) => void): Service {
  let analysis = analyse(first);
  let prepared: Prepared | undefined;
  // The past hardly changes, and scoring it costs as much as an update does.
  let past: { readonly when: string; readonly score: number | null } | undefined;
  const health = (key: string) => healthWithKey(analysis, key);

  function show(workspace: Workspace): void {
    analysis = analyse(workspace);
    publish(snapshotOf(analysis));
  }
  const select = async (scope: Scope = {}): Promise<void> =>
    show(await refreshWorkspace({ ...analysis.workspace, options: { ...analysis.workspace.options, ...scope } }));

  publish(snapshotOf(analysis));
  return {
    workspace: () => analysis.workspace,
    refresh: () => select(),
    requests: {
      select,
      scoreAWeekAgo() {
        const { workspace } = analysis;
        const when = JSON.stringify([workspace.options, Math.floor(workspace.library.now / HOUR_MS)]);
        if (past?.when !== when) past = { when, score: scoreAWeekAgo(workspace) };
        return past.score;
      },
      summary: (key) => summaryReport(analysis.workspace, health(key)),
      latestRuns: (key) => latestRunsReport(health(key).skill),
      runs: (key) => runRows(health(key).skill),
      run: (key, id) => runReport(analysis.workspace, health(key).skill, id),
      versions: (key) => versionRows(health(key)),
      proposals: (key) => proposalRows(analysis.workspace, health(key)),
      diff: (change) => diffReport(analysis.workspace, change),
      verdicts: () => verdictRows(analysis),
      verdict: (key, id) => verdictReport(analysis, health(key).skill, id),
      hooks: () => hookRows(analysis.workspace),
      trends: (by) => trendRows(analysis.workspace, by),
      prepare(action) {
        prepared = prepare(analysis, action);
        return prepared.confirmation;
      },
      async confirm(note) {
        if (!prepared) throw new Error("No action was prepared.");
        const { workspace, ...done } = await prepared.carryOut(analysis.workspace, note);
        prepared = undefined;
        show(workspace);
        return done;
      },
    },
  };
}
