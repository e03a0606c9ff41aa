/** SQL that holds no text from outside. Only the `sql` tag makes it. */
export interface Sql {
  readonly text: string;
}

export type Row = Readonly<Record<string, unknown>>;

type Value = Sql | readonly Sql[] | Buffer | string | number;

/**
 * Writes values into the statement, in an alphabet that cannot end a literal. Bound parameters would take several
 * protocol messages, and PostgreSQL has no time-out for a client that freezes between two of them, lock in hand.
 */
export const sql = (parts: TemplateStringsArray, ...values: Value[]): Sql => ({
  text: String.raw({ raw: parts }, ...values.map(literal)),
});

function literal(value: Value): string {
  if (typeof value === 'number') return BigInt(value).toString();
  if (typeof value === 'string') return `convert_from(${literal(Buffer.from(value))}, 'UTF8')`;
  if (Buffer.isBuffer(value)) return `decode('${value.toString('base64')}', 'base64')`;
  return 'text' in value ? value.text : value.map(({ text }) => text).join(', ');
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
