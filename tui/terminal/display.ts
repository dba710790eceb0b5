import { EventEmitter } from "node:events";

const CSI = "\u001b[";
/** The alternate screen, without a cursor, and without wrapping in case the terminal measures a text differently. */
const ENTER = `${CSI}?1049h${CSI}?25l${CSI}?7l`;
const LEAVE = `${CSI}0m${CSI}?7h${CSI}?25h${CSI}?1049l`;
const [HOLD, SHOW] = [`${CSI}?2026h`, `${CSI}?2026l`];
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with one
const COLOUR = /\u001b\[3\dm/g;

/**
 * The whole terminal, as the stream to which Ink writes complete frames. Only the rows that differ are sent on, each
 * to its own position, so nothing flickers or scrolls and the last row can be used.
 */
export class Display extends EventEmitter {
  private shown: readonly string[] = [];
  private isOpen = true;

  constructor(
    private readonly terminal: NodeJS.WriteStream,
    private readonly hasColour: boolean,
  ) {
    super();
    terminal.write(ENTER);
    terminal.on("resize", () => {
      this.shown = [];
      this.emit("resize");
    });
  }

  get columns(): number {
    return this.terminal.columns || 80;
  }

  get rows(): number {
    return this.terminal.rows || 24;
  }

  write(frame: string): boolean {
    if (!this.isOpen) return true;
    const lines = (this.hasColour ? frame : frame.replace(COLOUR, "")).split("\n").slice(0, this.rows);
    const changes = lines.map((line, row) => (line === this.shown[row] ? "" : `${CSI}${row + 1}H${CSI}2K${line}`));
    this.shown = lines;
    return changes.every((change) => change === "") || this.terminal.write(HOLD + changes.join("") + SHOW);
  }

  close(): void {
    if (this.isOpen) this.terminal.write(LEAVE);
    this.isOpen = false;
  }
}
