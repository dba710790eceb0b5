import { table } from "./drawing/table.ts";
import { faint, fitted, paint, type Span, sentence, toned, wrapped } from "./drawing/text.ts";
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
  const padded = (lines: readonly string[]) => (lines.length + 2 <= room.height ? ["", ...lines, ""] : lines);
  switch (dialog.kind) {
    case "waiting":
      return undefined;
    case "help":
      return pane(
        "Keys",
        keys.map(({ label, help }) => fitted(toned("accent", label), 12) + fitted(help, room.width - 12)),
      );
    case "refused":
      return pane("Not done", padded(wrapped(paint(sentence(dialog.message)), room.width)));
    case "projects": {
      const folder = (root: string | undefined): Span => faint(store.backend.tidy(root ?? ""));
      const columns = [
        { title: "Project", width: 24, isName: true, cell: projectName },
        { title: "Folder", width: 10, growsTo: width, cell: folder },
      ];
      const choices = projectChoices(store.state());
      const footnote = `${dialog.index + 1} of ${choices.length}`;
      return { ...pane("Show one project", table(columns, choices, dialog.index, room)), footnote };
    }
    case "confirm": {
      const { question, report, takesNote } = dialog.confirmation;
      const note = [faint("Note: "), dialog.note, toned("current", " "), faint(dialog.note ? "" : " optional")];
      const lines = store.linesOf(report, room.width);
      return pane(question, padded(takesNote ? [...lines, "", ...wrapped(paint(note), room.width)] : lines));
    }
  }
}
