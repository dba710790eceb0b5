import { loadConfig } from "../../data-schema/config.ts";
import { GUARD_NAMES, isOnAnywhere } from "../../data-schema/guards.ts";
import { findPlaces } from "../../data-schema/places.ts";
import { plural } from "../../data-schema/text/figures.ts";
import { printable } from "../../data-schema/text/printable.ts";
import { version } from "../../package.json";
import { confirm } from "./confirm.ts";
import { obstacleToGuards } from "./guards/obstacle.ts";
import { writeCopy } from "./installation/copy.ts";
import { type InstallOptions, installFolder } from "./installation/location.ts";
import { ownReceipt } from "./installation/receipt.ts";
import { print, printJson } from "./output/print.ts";
import { refreshSummary } from "./refresh-summary.ts";
import { caveats } from "./reports/coverage.ts";
import { openWorkspace } from "./workspace.ts";

export async function install(options: InstallOptions): Promise<void> {
  const folder = installFolder(findPlaces(), options.scope);
  const replaced = ownReceipt(folder)?.version ?? null;
  await confirm(`install skillops ${version} in ${printable(folder)}`, options);
  // History comes first, so that a ledger which this release cannot read stops it from replacing one that can.
  const workspace = await openWorkspace({});
  await refreshSummary(workspace);
  const { config } = await loadConfig(workspace.places);
  writeCopy(folder, config);

  const runs = workspace.library.runs.length;
  const guards = GUARD_NAMES.filter((name) => isOnAnywhere(config, name));
  const obstacle = obstacleToGuards(workspace.places);
  if (options.json) return printJson({ folder, version, replaced, runs, guards, obstacle: obstacle ?? null });
  const where = options.scope === "project" ? " in this folder" : "";
  await print([
    { text: `Installed skillops ${version} in ${folder}${replaced ? `, in place of ${replaced}` : ""}.` },
    { text: runs > 0 ? `Your history holds ${plural(runs, "skill run")}.` : "Your history holds no skill runs yet." },
    obstacle !== undefined && { text: `This copy does not run yet. ${obstacle.reason} ${obstacle.fix}` },
    guards.length > 0 && {
      text: `Guards that apply ${obstacle ? "after that" : "from the next session"}: ${guards.join(", ")}.`,
    },
    caveats(workspace),
    {
      text: `Start a new Claude Code session${where} and type \`/audit-skills\`. \`skillops doctor\` checks the set-up.`,
    },
  ]);
}
