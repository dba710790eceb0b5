import { type Command, Option } from "commander";
import { readsHistory, shareable } from "./history-options.ts";

export function defineInsightCommands(program: Command): void {
  shareable(readsHistory(program.command("hooks")))
    .description("show which hooks fail, block or are slow")
    .option("--all", "list every hook, and those of skillops")
    .action(async (options) => (await import("../hooks.ts")).hooks(options));

  shareable(readsHistory(program.command("trends")))
    .description("show how the whole set-up does, week by week")
    .addOption(new Option("--by <period>", "the length of a row").choices(["day", "week"]).default("week"))
    .option("--all", "list every period, not only the latest")
    .addOption(new Option("--retro", "look back on the last seven days").conflicts(["by", "all"]))
    .action(async (options) => (await import("../trends.ts")).trends(options));

  shareable(readsHistory(program.command("suggest")))
    .description("find repeated work that could be a skill")
    .option("--all", "list every suggestion")
    .option("--draft <id>", "stage a skill for one, to be created with `skillops amend`")
    .option("--name <name>", "the name of the drafted skill")
    .action(async (options) => (await import("../suggest.ts")).suggest(options));
}
