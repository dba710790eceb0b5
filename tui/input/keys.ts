import { dialogPane, projectChoices } from "../dialogs.ts";
import { layoutOf, type Pane } from "../layout.ts";
import type { Verb } from "../screens/screen.ts";
import { SORTS, skills } from "../screens/skills.ts";
import { trends } from "../screens/trends.ts";
import type { Dialog, State } from "../state.ts";
import type { Store } from "../store.ts";
import { tabsOf, type View } from "../view.ts";
import { confirm, propose, select } from "./actions.ts";
import { goBack, move, open, reposition, scroll, showTab } from "./moves.ts";

type Mode = Dialog["kind"] | "note" | "filter" | "browse";

/** What a key acts on. */
export interface Situation {
  readonly store: Store;
  readonly state: State;
  readonly view: View;
  readonly quit: () => void;
}

export interface Binding {
  readonly keys: readonly string[];
  readonly label: string;
  /** Its line in the help, and its word in the footer. */
  readonly help?: string;
  readonly hint?: string;
  /** `browse`, if none is given. */
  readonly modes?: readonly Mode[];
  /** It acts on the list, and so waits for one that is loading. */
  readonly needsRows?: boolean;
  /** Why it does nothing just now. It is then left out of the footer, and pressing it says this. */
  readonly whyNot?: (situation: Situation) => string | false | undefined;
  /** `which` is the position in `keys` of the one that was pressed. */
  readonly run: (situation: Situation, which: number) => unknown;
}

const PERIODS = [undefined, "7d", "30d", "90d"];
const READING: readonly Mode[] = ["browse", "help", "projects", "confirm", "refused"];

export function modeOf({ dialog, isFiltering }: State): Mode {
  if (dialog?.kind === "confirm" && dialog.confirmation.takesNote) return "note";
  return dialog?.kind ?? (isFiltering ? "filter" : "browse");
}

/** The open dialog, if it has anything to show. */
export function dialogOf(store: Store): Pane | undefined {
  const { dialog } = store.state();
  return dialog && dialogPane(dialog, store, HELP);
}

function panesOf({ store, view }: Situation): Pane[] {
  const dialog = dialogOf(store);
  return dialog ? [dialog] : layoutOf(view);
}

/** Keys come in pairs, of which the first goes back. */
const signOf = (which: number): number => (which % 2 === 0 ? -1 : 1);

const moveBy =
  (distance: (state: State) => number): Binding["run"] =>
  (situation, which) =>
    move(situation.store, situation.view, () => panesOf(situation), signOf(which) * distance(situation.state));

/** A key for each verb, which acts on the selected row. `elsewhere` is for a screen that lacks the verb. */
function acting(verbs: readonly Verb[], elsewhere: string): Pick<Binding, "needsRows" | "whyNot" | "run"> {
  const actionOf = ({ view: { screen, row, context } }: Situation, which = 0) =>
    (row && screen.actions?.(row, context)[verbs[which] as Verb]) ?? elsewhere;
  return {
    needsRows: true,
    whyNot(situation) {
      const action = actionOf(situation);
      return typeof action === "string" && action;
    },
    run(situation, which) {
      const action = actionOf(situation, which);
      return typeof action !== "string" && propose(situation.store, action);
    },
  };
}

function chooseProject({ store, state }: Situation): unknown {
  const index = state.dialog?.kind === "projects" ? state.dialog.index : 0;
  return select(store, { project: projectChoices(state)[index] });
}

const closeDialog = ({ store }: Situation): void => store.set({ dialog: undefined, scroll: 0 });

/** Every key. The footer and the help list them in this order. */
// biome-ignore format: a table reads best with a key's name and words on one line
const BINDINGS: readonly Binding[] = [
  { keys: ["y"], label: "y", hint: "yes", modes: ["confirm"], run: ({ store }) => confirm(store) },
  { keys: ["enter"], label: "enter", hint: "save", modes: ["note"], run: ({ store }) => confirm(store) },
  { keys: ["enter"], label: "enter", hint: "choose", modes: ["projects"], run: chooseProject },
  { keys: ["enter"], label: "enter", hint: "keep", modes: ["filter"], run: ({ store }) => store.set({ isFiltering: false }) },
  { keys: ["esc"], label: "esc", hint: "clear", modes: ["filter"], run: ({ store, view }) => goBack(store, view) },
  { keys: ["esc", "n", "q"], label: "esc", hint: "cancel", modes: ["confirm", "projects", "note"], run: closeDialog },
  { keys: ["esc", "enter", "q", "?"], label: "esc", hint: "close", modes: ["help", "refused"], run: closeDialog },
  { keys: ["esc"], label: "esc", modes: ["waiting"], run: closeDialog, hint: "cancel",
    whyNot: ({ state: { dialog } }) => dialog?.kind === "waiting" && !dialog.canCancel && "It is being saved." },

  { keys: ["up", "down", "k", "j"], label: "↑ ↓ j k", help: "move, or scroll a page of text",
    modes: [...READING, "filter"], needsRows: true, run: moveBy(() => 1) },
  { keys: ["pageup", "pagedown", "ctrl-u", "ctrl-d"], label: "PgUp PgDn", help: "move by half a window; g and G go to the top and the end",
    modes: READING, needsRows: true, run: moveBy(({ size }) => Math.floor(size.height / 2)) },
  { keys: ["g", "G", "home", "end"], label: "g G",
    modes: READING, needsRows: true, run: moveBy(() => Number.MAX_SAFE_INTEGER) },
  { keys: ["K", "J"], label: "J K", help: "scroll the preview",
    run: (situation, which) => scroll(situation.store, panesOf(situation), 3 * signOf(which)) },
  { keys: ["shift-tab", "tab", "left", "right", "h", "l"], label: "← → tab", help: "show the previous or the next tab; 1 to 4 show that tab",
    run: ({ store, state }, which) => showTab(store, tabsOf(state).current + signOf(which)) },
  { keys: ["1", "2", "3", "4"], label: "1-4", run: ({ store }, which) => showTab(store, which) },
  { keys: ["enter"], label: "enter", hint: "open", help: "open the skill, or enlarge the preview", needsRows: true,
    whyNot: ({ view }) => (view.isPage || !view.row) && "There is nothing to open here.",
    run: ({ store, view }) => open(store, view) },
  { keys: ["esc"], label: "esc", hint: "back", help: "go back, or clear the filter",
    whyNot: ({ state, view }) => !state.skill && !state.isZoomed && !view.position.filter && "This is the top. `q` quits.",
    run: ({ store, view }) => goBack(store, view) },

  { keys: ["+", "-"], label: "+ -", hint: "rate", help: "rate the run good or bad",
    ...acting(["good", "bad"], "To rate a run, open a skill and select one on its Runs tab.") },
  { keys: ["a"], label: "a", hint: "apply", help: "apply the proposal",
    ...acting(["apply"], "To apply a proposal, open a skill and select one on its Proposals tab.") },
  { keys: ["t"], label: "t", hint: "trial", help: "start a trial of the proposal in half of your sessions",
    ...acting(["trial"], "To start a trial, open a skill and select one of its Proposals.") },
  { keys: ["A"], label: "A", hint: "adopt", help: "adopt the trial's new text",
    ...acting(["adopt"], "To adopt a new text, select a running trial under Verdicts.") },
  { keys: ["x"], label: "x", hint: "stop trial", help: "stop the trial, and keep the old text",
    ...acting(["stop"], "To stop a trial, select a running one under Verdicts.") },
  { keys: ["b"], label: "b", hint: "roll back", help: "roll back the change, or restore the selected version",
    ...acting(["rollback"], "To roll back, select a skill, a version or a verdict.") },
  { keys: ["u"], label: "u", hint: "undo", help: "undo the last action",
    whyNot: ({ state }) => state.undo.length === 0 && "There is nothing to undo.",
    run: ({ store, state }) => state.undo.slice(-1).map((action) => propose(store, action, true)) },

  { keys: ["/"], label: "/", hint: "filter", help: "filter the list",
    whyNot: ({ view }) => view.isPage && "There is no list to filter here.",
    run: ({ store }) => store.set({ isFiltering: true }) },
  { keys: ["s"], label: "s", hint: "sort", help: "sort skills by score, use, last use or name",
    whyNot: ({ view }) => view.screen !== skills && "Only the list of skills can be sorted.",
    run({ store, state, view }) {
      reposition(store, view, { id: undefined, index: 0 });
      store.set({ sort: (state.sort + 1) % SORTS.length });
    } },
  { keys: ["w"], label: "w", hint: "day/week", help: "show trends by day or by week",
    whyNot: ({ view }) => view.screen !== trends && "Days and weeks are for the Trends tab.",
    run: ({ store, state }) => store.set({ trendsBy: state.trendsBy === "day" ? "week" : "day", scroll: 0 }) },
  { keys: ["p"], label: "p", hint: "period", help: "show all time, or the last 7, 30 or 90 days",
    run: ({ store, state }) => select(store, { since: PERIODS[PERIODS.indexOf(state.snapshot?.scope.since) + 1] }) },
  { keys: ["P"], label: "P", hint: "project", help: "show one project",
    run({ store, state }) {
      const index = Math.max(0, projectChoices(state).indexOf(state.snapshot?.scope.project));
      store.set({ dialog: { kind: "projects", index }, scroll: 0 });
    } },
  { keys: ["?"], label: "?", hint: "help", run: ({ store }) => store.set({ dialog: { kind: "help" }, scroll: 0 }) },
  { keys: ["q"], label: "q", hint: "quit", help: "quit", run: ({ quit }) => quit() },
];

const HELP = BINDINGS.flatMap(({ label, help }) => (help ? [{ label, help }] : []));

export const bindingsIn = (mode: Mode): Binding[] => BINDINGS.filter(({ modes = ["browse"] }) => modes.includes(mode));
