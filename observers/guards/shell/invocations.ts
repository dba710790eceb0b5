import type { Redirection, Word } from "unbash";
import {
  type CommandSite,
  commandSites,
  type SimpleCommand,
  type Subshell,
  unwrapped,
} from "../../../data-schema/shell.ts";
import { type Occasion, textIn } from "../guard.ts";
import { resolvePath, UNKNOWN } from "../paths.ts";
import { nestedIn } from "./nested.ts";
import { asBash, asPosix } from "./powershell.ts";
import { expandParts, expandWord } from "./words.ts";

/** A command as it would run: its words expanded, in the folder that the script has reached. */
export interface Invocation extends SimpleCommand {
  readonly cwd: string;
  /** Its standard input, where the script spells that out. */
  readonly input: string | undefined;
  /** The files that its output is redirected to. */
  readonly outputs: readonly string[];
  /** It runs in a container or on another machine. */
  readonly isRemote: boolean;
}

interface Context {
  /** `PWD` is the working folder. */
  readonly variables: Map<string, string>;
  readonly isPowerShell: boolean;
  readonly isRemote: boolean;
  readonly input?: string | undefined;
}

const first = (word: Word | undefined, { variables }: Context): string =>
  (word && expandWord(word, variables)[0]) ?? UNKNOWN;

function textFedBy(redirect: Redirection, context: Context): string | undefined {
  if (redirect.type === "HereString") return first(redirect.target, context);
  if (redirect.type !== "HereDoc") return undefined;
  return redirect.body.parts ? expandParts(redirect.body.parts, context.variables) : redirect.body.text;
}

/** What a command prints, for those that only pass text on. */
function printedBy({ program, args, input }: Invocation): string | undefined {
  if (program === "tee" || (program === "cat" && args.every((arg) => arg === "-"))) return input;
  const lines = (text: string): string => text.replace(/(?:\\r)?\\n/g, "\n");
  if (program === "echo") return lines(args.filter((arg) => !/^-[neE]+$/.test(arg)).join(" "));
  if (program !== "printf") return undefined;
  const [format = "", ...values] = args;
  return lines([format.replace(/%[sb]/g, () => values.shift() ?? ""), ...values].join("\n"));
}

function changeFolder({ program, args, cwd }: Invocation, { variables }: Context): void {
  if (program !== "cd" && program !== "pushd" && program !== "popd") return;
  const given = program === "popd" ? "-" : args.find((arg) => !/^-./.test(arg));
  const folder = given === "-" ? variables.get("OLDPWD") : (given ?? variables.get("HOME"));
  variables.set("OLDPWD", cwd).set("PWD", resolvePath(cwd, folder ?? UNKNOWN));
}

/** Adds the command, and whatever it starts, to `found`. */
function invoke(words: readonly string[], outputs: string[], context: Context, found: Invocation[]): Invocation {
  const { variables, input, isRemote } = context;
  const written = unwrapped(words) ?? { program: "", args: [] };
  const named = { ...written, program: written.program.replace(/^.*\\|\.exe$/gi, "") };
  const command = context.isPowerShell ? asPosix(named) : named;
  const invocation = { ...command, cwd: variables.get("PWD") ?? UNKNOWN, input, outputs, isRemote };
  found.push(invocation);
  changeFolder(invocation, context);

  const nested = nestedIn(command, input);
  if (!nested) return invocation;
  const inner = { ...context, variables: new Map(variables), isRemote: isRemote || nested.isRemote === true };
  if (nested.isRemote) inner.variables.delete("PWD");
  if ("words" in nested) invoke(nested.words, [], inner, found);
  else {
    const passedOn = nested.script === input ? undefined : input;
    interpret(nested.script, { ...inner, isPowerShell: nested.isPowerShell === true, input: passedOn }, found);
  }
  return invocation;
}

function run({ node, around }: CommandSite, context: Context, found: Invocation[]): Invocation {
  const { variables } = context;
  const redirects = [...around, ...node.redirects];
  const outputs = redirects.flatMap((redirect) =>
    redirect.type === "Redirect" && redirect.operator.includes(">") ? first(redirect.target, context) : [],
  );
  const input = redirects.map((redirect) => textFedBy(redirect, context)).findLast(Boolean) ?? context.input;
  let words = [node.name ?? [], node.args]
    .flat()
    .flatMap((word) => (word.type === "Word" ? expandWord(word, variables) : []));
  // In PowerShell a text on its own is output.
  if (context.isPowerShell && words.length === 1 && /^["']/.test(node.name?.text ?? "")) words = ["echo", ...words];
  for (const word of node.name ? node.args : node.prefix) {
    if (word.type !== "Assignment") continue;
    variables.set(word.name, word.value.type === "Word" && !word.append ? first(word.value, context) : UNKNOWN);
  }
  return invoke(words, outputs, { ...context, input }, found);
}

function interpret(script: string, context: Context, found: Invocation[]): void {
  const scopes = new Map<Subshell, Map<string, string>>();
  const variablesOf = (shell: Subshell): Map<string, string> => {
    const variables = scopes.get(shell) ?? new Map(shell.parent ? variablesOf(shell.parent) : context.variables);
    scopes.set(shell, variables);
    return variables;
  };
  const printed = new Map<CommandSite, string | undefined>();
  for (const site of commandSites(context.isPowerShell ? asBash(script) : script)) {
    const input = site.source ? printed.get(site.source) : context.input;
    printed.set(site, printedBy(run(site, { ...context, variables: variablesOf(site.shell), input }, found)));
  }
}

const judged = new WeakMap<Occasion, Invocation[]>();

/** Everything that a call of a shell tool would run, in order. Guards that judge the same call share one parse. */
export function invocationsOf(occasion: Occasion): readonly Invocation[] {
  const known = judged.get(occasion);
  if (known) return known;
  const { input, tool, cwd, places } = occasion;
  const variables = new Map([
    ["PWD", resolvePath(cwd, ".")],
    ["HOME", resolvePath(places.userHome, ".")],
  ]);
  const found: Invocation[] = [];
  interpret(textIn(input.command) ?? "", { variables, isPowerShell: tool === "PowerShell", isRemote: false }, found);
  judged.set(occasion, found);
  return found;
}
