import { forEachChild, parse, type SyntaxNode } from "unbash";

/** One program with its arguments, as the shell would pass them. */
export interface SimpleCommand {
  /** Without its folder. */
  readonly program: string;
  readonly args: readonly string[];
}

/** Programs that only start the command after them. */
const WRAPPERS = new Set(["sudo", "env", "time", "nohup", "nice", "exec", "timeout"]);
const WRAPPER_ARGUMENT = /^(?:-|\w+=|[\d.]+[smh]?$)/;

function unwrapped(words: readonly string[]): SimpleCommand | undefined {
  const [name, ...args] = words;
  if (name === undefined) return undefined;
  const program = name.slice(name.lastIndexOf("/") + 1);
  const inner = WRAPPERS.has(program) ? args.findIndex((arg) => !WRAPPER_ARGUMENT.test(arg)) : -1;
  return inner >= 0 ? unwrapped(args.slice(inner)) : { program, args };
}

/** Every command that a Bash script runs, in source order: in chains, pipes, subshells and substitutions. */
export function simpleCommands(script: string): SimpleCommand[] {
  const commands: SimpleCommand[] = [];
  const visit = (node: SyntaxNode): void => {
    if (node.type === "Command" && node.name) {
      const command = unwrapped([
        node.name.value,
        ...node.args.map((arg) => (arg.type === "Word" ? arg.value : arg.text)),
      ]);
      if (command) commands.push(command);
    }
    forEachChild(node, visit);
  };
  visit(parse(script));
  return commands;
}
