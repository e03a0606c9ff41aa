/** SQL that holds no text from outside. Only the `sql` tag makes it. */
export interface Sql {
  /** Text, and the parameters that stand between it. */
  readonly parts: readonly (string | Buffer)[];
}

export type Row = Readonly<Record<string, unknown>>;

type Value = Sql | readonly Sql[] | Buffer | string | number;

/**
 * Bytes become parameters, since PostgreSQL logs the text of a statement that fails. Such a statement must stand alone.
 * Numbers and strings are written in, in an alphabet that cannot end a literal, so that several can share a message.
 */
export const sql = (texts: TemplateStringsArray, ...values: Value[]): Sql => ({
  parts: texts.flatMap((text, index) => [text, ...partsOf(values[index] ?? [])]),
});

function partsOf(value: Value): Sql['parts'] {
  if (typeof value === 'number') return [BigInt(value).toString()];
  if (typeof value === 'string')
    return [`convert_from(decode('${Buffer.from(value).toString('hex')}', 'hex'), 'UTF8')`];
  if (Buffer.isBuffer(value)) return [value];
  return 'parts' in value ? value.parts : value.flatMap(({ parts }, index) => (index > 0 ? [', ', ...parts] : parts));
}

export function toQuery({ parts }: Sql): { text: string; values: Buffer[] } {
  const values: Buffer[] = [];
  return { text: parts.map((part) => (typeof part === 'string' ? part : `$${values.push(part)}`)).join(''), values };
}

const damaged = (column: string): Error => new Error(`the store is damaged: it has no valid "${column}"`);

export function textIn(row: Row | undefined, column: string): string {
  const value = row?.[column];
  if (typeof value !== 'string') throw damaged(column);
  return value;
}

export function bytesIn(row: Row | undefined, column: string): Buffer {
  const value = row?.[column];
  if (!Buffer.isBuffer(value)) throw damaged(column);
  return value;
}

/** The driver gives a bigint as text. */
export function bigintIn(row: Row | undefined, column: string): number {
  const value = Number(textIn(row, column));
  if (!Number.isSafeInteger(value)) throw damaged(column);
  return value;
}
