/** SQL that holds no text from outside. Only the `sql` tag makes it. */
export interface Sql {
  /** Text, and the parameters that stand between it. */
  readonly parts: readonly (string | Buffer)[];
  readonly isPrepared?: true;
}

export type Row = Readonly<Record<string, unknown>>;

type Value = Sql | readonly Sql[] | Buffer | string | number;

/**
 * Bytes become parameters, since PostgreSQL logs the text of a statement that fails. Such a statement must stand alone.
 * Numbers and strings are written in, in an alphabet that cannot end a literal, so that several can share a message.
 */
export function sql(texts: TemplateStringsArray, ...values: Value[]): Sql {
  const parts: Sql['parts'][number][] = [];
  texts.forEach((text, index) => parts.push(text, ...partsOf(values[index] ?? [])));
  return { parts };
}

/** For a frequent statement, which a session then plans once. Whatever varies in it must be a parameter. */
export const prepared = ({ parts }: Sql): Sql => ({ parts, isPrepared: true });

/** As a parameter. */
export function bigint(value: number): Sql {
  const bytes = Buffer.allocUnsafe(8);
  bytes.writeBigInt64BE(BigInt(value));
  return { parts: [bytes, '::bigint'] };
}

function partsOf(value: Value): Sql['parts'] {
  if (typeof value === 'number') return [BigInt(value).toString()];
  if (typeof value === 'string')
    return [`convert_from(decode('${Buffer.from(value).toString('hex')}', 'hex'), 'UTF8')`];
  if (Buffer.isBuffer(value)) return [value];
  return 'parts' in value ? value.parts : value.flatMap(({ parts }, index) => (index > 0 ? [', ', ...parts] : parts));
}

const TYPE_OIDS = { bytea: 17, bigint: 20 };

/** One parameter in PostgreSQL's binary form, however many elements there are. */
function binaryArray(type: keyof typeof TYPE_OIDS, lengths: readonly number[], write: ElementWriter): Sql {
  // One dimension, no nulls, the type, the number of elements, and the first one's index.
  const header = [1, 0, TYPE_OIDS[type], lengths.length, 1];
  const array = Buffer.allocUnsafe(lengths.reduce((sum, length) => sum + 4 + length, 4 * header.length));
  let offset = header.reduce((at, number) => array.writeUInt32BE(number, at), 0);
  lengths.forEach((length, index) => {
    offset = array.writeUInt32BE(length, offset);
    write(array, offset, index);
    offset += length;
  });
  return { parts: [array, `::${type}[]`] };
}

type ElementWriter = (array: Buffer, offset: number, index: number) => void;

/** Strings become their UTF-8, since `text` cannot hold a NUL and sorts by the database's locale. */
export const byteaArray = (elements: readonly (Buffer | string)[]): Sql =>
  binaryArray(
    'bytea',
    elements.map((element) => Buffer.byteLength(element)),
    (array, offset, index) => {
      const element = elements[index] ?? '';
      if (typeof element === 'string') array.write(element, offset);
      else array.set(element, offset);
    },
  );

export const bigintArray = (elements: readonly number[]): Sql =>
  binaryArray(
    'bigint',
    elements.map(() => 8),
    (array, offset, index) => array.writeBigInt64BE(BigInt(elements[index] ?? 0), offset),
  );

/** Makes one statement of several that change different rows, since each message costs both sides time. */
export const together = (changes: readonly Sql[], last: Sql = sql`SELECT`): Sql =>
  changes.length === 0 ? last : sql`WITH ${changes.map((change, index) => sql`step${index} AS (${change})`)} ${last}`;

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
