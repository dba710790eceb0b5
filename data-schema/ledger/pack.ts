// Records repeat their field names and most of their values. Storing each once, and the records as numbers that point
// at them, makes a cached stream under half the size of its JSON, and quicker to load.

/** The low two bits of a code say what its other bits are: an index of a value or a shape, or an array's length. */
const [VALUE, ARRAY, OBJECT] = [0, 1, 2];
const NEWLINE = 10;

function indexIn<T>(known: Map<T, number>, value: T): number {
  const index = known.get(value) ?? known.size;
  if (index === known.size) known.set(value, index);
  return index;
}

/** Takes what JSON can hold. Fields that are undefined are left out. */
export function pack(root: unknown): Buffer {
  const [values, shapes] = [new Map<unknown, number>(), new Map<string, number>()];
  const codes: number[] = [];
  function put(value: unknown): void {
    if (typeof value !== "object" || value === null) codes.push(indexIn(values, value) * 4 + VALUE);
    else if (Array.isArray(value)) {
      codes.push(value.length * 4 + ARRAY);
      for (const item of value) put(item);
    } else {
      const fields = value as Record<string, unknown>;
      const names = Object.keys(fields).filter((name) => fields[name] !== undefined);
      codes.push(indexIn(shapes, JSON.stringify(names)) * 4 + OBJECT);
      for (const name of names) put(fields[name]);
    }
  }
  put(root);
  const tables = `[${JSON.stringify([...values.keys()])},[${[...shapes.keys()].join()}]]\n`;
  return Buffer.concat([Buffer.from(tables), new Uint8Array(Uint32Array.from(codes).buffer)]);
}

export function unpack(bytes: Buffer): unknown {
  const tablesEnd = bytes.indexOf(NEWLINE);
  const [values, shapes] = JSON.parse(bytes.toString("utf8", 0, tablesEnd)) as [unknown[], string[][]];
  const codes = new Uint32Array(new Uint8Array(bytes.subarray(tablesEnd + 1)).buffer);
  // Parsed, because V8 then keeps every field inside the object, and so inside its copies.
  const blanks = shapes.map((names): object => JSON.parse(`{${names.map((name) => `${JSON.stringify(name)}:null`)}}`));
  let position = 0;
  function next(): unknown {
    const code = codes[position++] as number;
    const index = code >>> 2;
    if ((code & 3) === VALUE) return values[index];
    if ((code & 3) === ARRAY) {
      const items: unknown[] = [];
      while (items.length < index) items.push(next());
      return items;
    }
    const fields: Record<string, unknown> = { ...blanks[index] };
    const names = shapes[index] as string[];
    for (let field = 0; field < names.length; field++) fields[names[field] as string] = next();
    return fields;
  }
  return next();
}
