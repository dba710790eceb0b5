import type { Plan } from "../../../analyzer/amendments/plan.ts";
import { versionName } from "../../../analyzer/amendments/timeline.ts";
import { shellWord } from "../../../data-schema/text/printable.ts";
import { confirm } from "../confirm.ts";
import type { HistoryOptions } from "../definitions/history-options.ts";
import { toned } from "../output/document.ts";
import { print, printJson } from "../output/print.ts";
import type { Workspace } from "../workspace.ts";
import { carryOut, fullTimeline } from "./planning.ts";
import { changeReport, visibleDiff } from "./report.ts";
import { refuseIfInPluginCache } from "./target.ts";

export interface ChangeOptions extends HistoryOptions {
  readonly yes?: boolean;
  readonly dryRun?: boolean;
}

/** Shows the plan, asks, applies it and says what was done. */
export async function approveAndApply(workspace: Workspace, plan: Plan, options: ChangeOptions): Promise<void> {
  const { target, from, to, purpose, diff, callouts } = plan;
  const name = shellWord(target.label);
  const facts = { skill: target.name, file: target.file, from: from ?? null, to, ...purpose, diff, callouts };
  refuseIfInPluginCache(target);
  if (!options.json) {
    await print([
      { heading: `${target.label}: ${purpose.reason}` },
      { text: toned("faint", target.file) },
      ...changeReport(plan),
    ]);
    process.stdout.write("\n");
  }
  if (options.dryRun) {
    if (options.json) return printJson({ applied: false, ...facts });
    const command = `skillops ${purpose.action} ${name} ${purpose.proposal ?? to}`;
    return print([{ text: `Nothing was changed. \`${command}\` makes exactly this change.` }]);
  }
  if (options.json && !options.yes) {
    process.stderr.write(visibleDiff([diff, ...callouts.map(({ message }) => `! ${message}\n`)].join("")));
  }
  await confirm(purpose.action === "amend" ? `amend ${name}` : `roll back ${name}`, options);

  const done = await carryOut(workspace, plan);
  if (options.json) return printJson({ applied: true, amendment: done.amendment.id, ...facts });
  const now = versionName(fullTimeline(done.workspace, target.key), to);
  const outcome = now === "no skill" ? "is removed" : `is now at ${now}`;
  const next =
    purpose.action === "amend" ? ` After a few runs, \`skillops evaluate ${name}\` says whether it helped.` : "";
  await print([
    { text: [toned("good", "✓"), ` ${target.label} ${outcome}. \`skillops rollback ${name}\` undoes this.${next}`] },
    options.demo === true && { text: toned("faint", "This was the demo, which starts afresh with each command.") },
  ]);
}
