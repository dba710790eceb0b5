import { type Command, InvalidArgumentError, Option } from "commander";
import { readsHistory, shareable } from "./history-options.ts";

function parseScore(given: string): number {
  const score = Number(given);
  if (given.trim() === "" || !(score >= 0 && score <= 100))
    throw new InvalidArgumentError("Give a number from 0 to 100.");
  return score;
}

export function defineAuditCommands(program: Command): void {
  shareable(readsHistory(program.command("audit")))
    .description("show which skills are failing, why, and what to do")
    .argument("[skill]", "one skill, in detail")
    .option("--all", "list every skill and finding")
    .option("--fail-under <score>", "exit 1 if the score is lower", parseScore)
    .addOption(
      new Option("--skills <folder>", "check a folder of skills without history; exit 1 on an error").conflicts([
        "since",
        "until",
        "project",
        "demo",
        "failUnder",
      ]),
    )
    .action(async (skill, options) => (await import("../audit.ts")).audit(skill, options));

  readsHistory(program.command("runs"))
    .description("list runs and how each went")
    .argument("[skill]")
    .option("--all", "list every run, not only the latest")
    .action(async (skill, options) => (await import("../runs.ts")).runs(skill, options));

  readsHistory(program.command("feedback"))
    .description("rate a skill's latest run")
    .argument("<skill>")
    .argument("<rating>", "good or bad")
    .argument("[note...]", "what went well or badly")
    .option("--run <id>", "rate this run instead; the start of its id is enough")
    .showHelpAfterError("Use: skillops feedback <skill> good|bad [note]. Quote a note that has words such as -f.")
    .action(async (skill, rating, note, options) =>
      (await import("../feedback.ts")).feedback(skill, rating, note, options),
    );
}
