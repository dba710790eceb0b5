import cellWidth from "./cell-width.ts";

/**
 * Joins the texts that Ink has laid out into a frame. The build puts it in place of Ink's own `Output`, which makes
 * an object of every cell and so takes several times a key's budget in a large window. It relies on what holds for
 * the dashboard: texts neither overlap nor need clipping or transforming, and each line closes its own styles.
 */
export default class Compositor {
  private readonly rows: { readonly x: number; readonly text: string }[][];

  constructor({ height }: { readonly height: number }) {
    this.rows = Array.from({ length: height }, () => []);
  }

  write(x: number, y: number, lines: string): void {
    for (const [index, text] of lines.split("\n").entries()) if (text) this.rows[y + index]?.push({ x, text });
  }

  get(): { output: string; height: number } {
    const lines = this.rows.map((pieces) => {
      let [line, used] = ["", 0];
      for (const { x, text } of pieces.sort((a, b) => a.x - b.x)) {
        line += " ".repeat(Math.max(0, x - used)) + text;
        used = Math.max(x, used) + cellWidth(text);
      }
      return line.trimEnd();
    });
    return { output: lines.join("\n"), height: lines.length };
  }
}
