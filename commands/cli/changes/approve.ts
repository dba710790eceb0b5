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

export interface ChangeOptions extends HistoryOptions {
  readonly yes?: boolean;
  readonly dryRun?: boolean;
}

export const factsOf = ({ target, from, to, purpose, diff, callouts }: Plan): object => ({
  skill: target.name,
  file: target.file,
  from: from ?? null,
  to,
  ...purpose,
  diff,
  callouts,
});

/** Shows the plan, and asks whether to do `action`. After a dry run it names the `command` instead, and is false. */
export async function isApproved(
  plan: Plan,
  options: ChangeOptions,
  action: string,
  command: string,
): Promise<boolean> {
  const { target, purpose, diff, callouts } = plan;
  if (!options.json) {
    await print([
      { heading: `${target.label}: ${purpose.reason}` },
      { text: toned("faint", target.file) },
      ...changeReport(plan),
    ]);
    process.stdout.write("\n");
  }
  if (options.dryRun) {
    if (options.json) printJson({ applied: false, ...factsOf(plan) });
    else await print([{ text: `Nothing was changed. \`${command}\` makes exactly this change.` }]);
    return false;
  }
  if (options.json && !options.yes) {
    process.stderr.write(visibleDiff([diff, ...callouts.map(({ message }) => `! ${message}\n`)].join("")));
  }
  await confirm(action, options);
  return true;
}

/** Shows the plan, asks, applies it and says what was done. */
export async function approveAndApply(workspace: Workspace, plan: Plan, options: ChangeOptions): Promise<void> {
  const { target, from, to, purpose } = plan;
  const name = shellWord(target.label);
  const action = `${purpose.action === "amend" ? "amend" : "roll back"} ${name}`;
  if (!(await isApproved(plan, options, action, `skillops ${purpose.action} ${name} ${purpose.proposal ?? to}`)))
    return;

  const done = await carryOut(workspace, plan);
  if (options.json) return printJson({ applied: true, amendment: done.amendment.id, ...factsOf(plan) });
  const now = versionName(fullTimeline(done.workspace, target.key), to);
  const outcome =
    now === "no skill" ? "is removed" : from === to ? `stays at ${now}, without the overlay` : `is now at ${now}`;
  // Dropping an overlay that was not being served changes no version, so a rollback has nothing to go back to.
  const undo = from === to ? "" : ` \`skillops rollback ${name}\` undoes this.`;
  const next =
    purpose.action === "amend" ? ` After a few runs, \`skillops evaluate ${name}\` says whether it helped.` : "";
  await print([
    { text: [toned("good", "✓"), ` ${target.label} ${outcome}.${undo}${next}`] },
    options.demo === true && { text: toned("faint", "This was the demo, which starts afresh with each command.") },
  ]);
}
