import { Command } from "commander";
import { description, version } from "../../package.json";
import { defineAmendmentCommands } from "./definitions/amendments.ts";
import { defineAuditCommands } from "./definitions/audit.ts";
import { defineGuardCommands } from "./definitions/guards.ts";
import { defineInsightCommands } from "./definitions/insights.ts";
import { defineSetupCommands } from "./definitions/setup.ts";
import { defineTrialCommands } from "./definitions/trial.ts";
import { defineTuiCommand } from "./definitions/tui.ts";

/** The definitions hold only names, options and help. Each command's code is loaded when it runs. */
export function createProgram(): Command {
  const program = new Command("skillops")
    .description(description)
    .version(version)
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();
  defineAuditCommands(program.commandsGroup("Inspect:"));
  defineInsightCommands(program);
  defineTuiCommand(program);
  defineAmendmentCommands(program.commandsGroup("Improve:"));
  defineTrialCommands(program);
  defineGuardCommands(program.commandsGroup("Enforce:"));
  defineSetupCommands(program.commandsGroup("Set up:"));
  return program.helpCommand("help [command]", "show a command's arguments and options");
}
