import { table } from "./drawing/table.ts";
import { faint, fitted, paint, sentence, toned, wrapped } from "./drawing/text.ts";
import { bodyOf, inside, type Pane } from "./layout.ts";
import type { Dialog, State } from "./state.ts";
import type { Store } from "./store.ts";

const WIDEST = 110;
const NARROW = 76;

/** A line of the help. */
export interface KeyHelp {
  readonly label: string;
  readonly help: string;
}

/** Undefined stands for all of them. */
export const projectChoices = ({ snapshot }: State): (string | undefined)[] => [
  undefined,
  ...(snapshot?.projects ?? []),
];

export const projectName = (root: string | undefined): string => root?.split(/[\\/]/).at(-1) ?? "all projects";

/** The pane that stands in for the screen while a dialog is open. */
export function dialogPane(dialog: Dialog, store: Store, keys: readonly KeyHelp[]): Pane | undefined {
  const body = bodyOf(store.state().size);
  const width = Math.min(body.width, dialog.kind === "confirm" && !dialog.confirmation.takesNote ? WIDEST : NARROW);
  const room = inside({ ...body, width });
  const pane = (title: string, lines: readonly string[]): Pane => ({
    title: toned("strong", title),
    lines,
    width,
    height: Math.min(body.height, lines.length + 2),
    isFocused: true,
    scrolls: true,
  });
  switch (dialog.kind) {
    case "waiting":
      return undefined;
    case "help":
      return pane(
        "Keys",
        keys.map(({ label, help }) => fitted(toned("accent", label), 12) + fitted(help, room.width - 12)),
      );
    case "refused":
      return pane("Not done", ["", ...wrapped(paint(sentence(dialog.message)), room.width), ""]);
    case "projects": {
      const columns = [
        { title: "Project", width: 24, isName: true, cell: projectName },
        { title: "Folder", width: 10, growsTo: width, cell: (root: string | undefined) => faint(root ?? "") },
      ];
      return pane("Show one project", table(columns, projectChoices(store.state()), dialog.index, room));
    }
    case "confirm": {
      const { question, report, takesNote } = dialog.confirmation;
      const note = wrapped(
        paint([faint("Note: "), dialog.note, toned("current", " "), faint(dialog.note ? "" : " optional")]),
        room.width,
      );
      return pane(question, ["", ...(takesNote ? [...note, ""] : []), ...store.linesOf(report, room.width), ""]);
    }
  }
}
