import type { Key } from "ink";

const NAMED: Readonly<Partial<Record<keyof Key, string>>> = {
  upArrow: "up",
  downArrow: "down",
  leftArrow: "left",
  rightArrow: "right",
  pageUp: "pageup",
  pageDown: "pagedown",
  home: "home",
  end: "end",
  return: "enter",
  escape: "esc",
  tab: "tab",
  backspace: "backspace",
  // Ink calls the code that most terminals send for Backspace `delete`.
  delete: "backspace",
};

const CONTROLS: Readonly<Record<string, string>> = {
  "\r": "enter",
  "\n": "enter",
  "\t": "tab",
  "\b": "backspace",
  "\u007f": "backspace",
  "\u001b": "esc",
};

const nameOf = (character: string): string =>
  CONTROLS[character] ?? (character < " " ? `ctrl-${String.fromCharCode(character.charCodeAt(0) + 96)}` : character);

/** The keys in one of Ink's input events, which holds all the characters that arrived in one read. */
export function keypresses(input: string, key: Key): string[] {
  if (key.tab && key.shift) return ["shift-tab"];
  const named = Object.entries(NAMED).find(([flag]) => key[flag as keyof Key])?.[1];
  if (named) return [named];
  if (key.ctrl) return [`ctrl-${input}`];
  // What is left of an escape sequence that Ink does not know must not be taken for typing.
  if (/^\[[\d;<?]+[A-Za-z~]$/.test(input)) return [];
  // Esc and a quick next key look like Alt and that key, and no key here needs Alt.
  return [...(key.meta ? ["esc"] : []), ...Array.from(input, nameOf)];
}
