import { buildLibrary, type Records } from "../../analyzer/library/build.ts";
import type { Library } from "../../analyzer/library/model.ts";
import { loadConfig } from "../../data-schema/config.ts";
import { unfinishedChanges } from "../../data-schema/journal.ts";
import { AMENDMENTS } from "../../data-schema/ledger/amendments.ts";
import { type Ledger, openLedger } from "../../data-schema/ledger/ledger.ts";
import { OVERLAYS, TRIALS } from "../../data-schema/ledger/overlays.ts";
import { EVENTS, FEEDBACK, LISTINGS, OUTCOMES, SESSIONS, USAGE, VERSIONS } from "../../data-schema/ledger/streams.ts";
import { findPlaces, type Places } from "../../data-schema/places.ts";
import type { Inventory } from "../../data-schema/skill.ts";
import { observe } from "../../observers/observe.ts";
import { findCheckout } from "../../observers/skills/project-root.ts";
import type { CatchUpReport } from "../../observers/transcripts/catch-up.ts";
import type { HistoryOptions } from "./definitions/history-options.ts";
import { progressLine } from "./output/progress.ts";
import { periodOf, projectNamed } from "./selection.ts";

export interface WorkspaceOptions extends HistoryOptions {
  /** Write nothing, not even a cache. */
  readonly readOnly?: boolean;
  /** Print neither progress nor warnings. */
  readonly quiet?: boolean;
}

/** What a command works on, after catching up with the transcripts. */
export interface Workspace {
  readonly options: WorkspaceOptions;
  readonly places: Places;
  readonly ledger: Ledger;
  /** The working folder, and the root of its project. */
  readonly cwd: string;
  readonly project: string;
  readonly inventory: Inventory;
  readonly catchUp: CatchUpReport;
  /** The whole ledger, and the library built from the part that the options select. */
  readonly records: Records;
  readonly library: Library;
}

async function readRecords(ledger: Ledger): Promise<Records> {
  return {
    usage: await ledger.read(USAGE),
    outcomes: await ledger.read(OUTCOMES),
    feedback: await ledger.read(FEEDBACK),
    versions: await ledger.read(VERSIONS),
    amendments: await ledger.read(AMENDMENTS),
    overlays: await ledger.read(OVERLAYS),
    trials: await ledger.read(TRIALS),
    sessions: await ledger.read(SESSIONS),
    listings: await ledger.read(LISTINGS),
    events: await ledger.read(EVENTS),
  };
}

export async function openWorkspace(options: WorkspaceOptions): Promise<Workspace> {
  const { places, cwd } = options.demo
    ? await (await import("./demo/demo.ts")).createDemo(Date.now())
    : { places: findPlaces(), cwd: process.cwd() };
  const ledger = openLedger(places, options);
  // Every file is read before any is written, so that a ledger in a newer format is left untouched.
  await readRecords(ledger);
  const workspace = await refreshWorkspace({ options, places, ledger, cwd });
  if (ledger.unsaved !== undefined && !options.readOnly && !options.quiet) {
    process.stderr.write(
      `skillops: nothing was saved, because ${places.data} cannot be written (${ledger.unsaved}).\n`,
    );
  }
  return workspace;
}

/** Catches up again, and gives the workspace as it is now. */
export async function refreshWorkspace({
  options,
  places,
  ledger,
  cwd,
}: Pick<Workspace, "options" | "places" | "ledger" | "cwd">): Promise<Workspace> {
  if (!options.readOnly && unfinishedChanges(places).length > 0) {
    await (await import("../../analyzer/amendments/apply.ts")).reconcileAmendments(places, ledger);
  }
  const now = Date.now();
  const period = await periodOf(options, now);
  const progress = options.quiet ? undefined : progressLine("Reading transcripts");
  const { inventory, report } = await observe({
    places,
    ledger,
    cwd,
    now,
    readOnly: options.readOnly,
    progress: progress?.update,
  });
  progress?.clear();
  let records = await readRecords(ledger);
  if (records.overlays.length + records.trials.length > 0) {
    await (await import("./overlays/upkeep.ts")).keepUp({ options, places, ledger, inventory, records }, now);
    records = await readRecords(ledger);
  }
  const project = options.project === undefined ? undefined : projectNamed(options.project, places, records);
  const { config: guardConfig } = await loadConfig(places);
  const library = { ...buildLibrary(records, inventory.skills, { ...period, project }, now), guardConfig };
  return {
    options,
    places,
    ledger,
    cwd,
    project: findCheckout(cwd, places.userHome).root,
    inventory,
    catchUp: report,
    records,
    library,
  };
}
