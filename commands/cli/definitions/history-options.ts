import { type Command, Option } from "commander";

export interface HistoryOptions {
  readonly json?: boolean;
  readonly since?: string;
  readonly until?: string;
  readonly project?: string;
  readonly demo?: boolean;
}

/** Adds the options of every command that reads history. */
export const readsHistory = (command: Command): Command =>
  command
    .option("--json", "print JSON")
    .option("--since <when>", "start at a date, an ISO time, or a span back such as 7d")
    .option("--until <when>", "answer as it stood then")
    .option("--project <path>", "only this project, by path or folder name")
    .option("--demo", "use a generated month of history instead of yours");

/** Adds the options of a report that can be shared. */
export const shareable = (command: Command): Command =>
  command
    .addOption(new Option("--markdown", "print Markdown to share, without quotes or home paths").conflicts("json"))
    .addOption(
      new Option("--unredacted", "print Markdown that keeps them").implies({ markdown: true }).conflicts("json"),
    );
