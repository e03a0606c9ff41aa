import { parseArgs } from 'node:util';

export interface Flag<T> {
  readonly help: string;
  readonly short?: string;
  /** What help calls its value. With none, the flag stands alone and takes a value only after `=`. */
  readonly placeholder?: string;
  /** Throws what is wrong with the text. */
  read(text: string, previous: T | undefined): T;
}

export type Flags = Readonly<Record<string, Flag<unknown>>>;

export type Values<Table extends Flags> = { readonly [Name in keyof Table]?: ReturnType<Table[Name]['read']> };

/** The command line is wrong, and the command's help would put it right. */
export class UsageError extends Error {}

export const text = (placeholder: string, help: string): Flag<string> => ({
  help,
  placeholder,
  read: (value) => value,
});

export const repeated = (placeholder: string, help: string): Flag<string[]> => ({
  help,
  placeholder,
  read: (value, previous = []) => [...previous, value],
});

export const integer = (help: string): Flag<number> => ({
  help,
  placeholder: 'N',
  read(value) {
    if (/^[+-]?\d+$/.test(value) && Number.isSafeInteger(Number(value))) return Number(value);
    throw new Error('it must be a whole number');
  },
});

export const toggle = (help: string): Flag<boolean> => ({
  help,
  read(value) {
    if (!/^(true|t|1|false|f|0)$/i.test(value)) throw new Error('it must be true or false');
    return /^[t1]/i.test(value);
  },
});

/** Reads flags as kubectl does. commander refuses `--follow=false`, and takes `-n=a` to name the namespace `=a`. */
export function parseFlags<Table extends Flags>(
  table: Table,
  args: readonly string[],
): { values: Values<Table>; words: string[] } {
  const { tokens, positionals } = tokenize(table, args);
  const values: Record<string, unknown> = {};
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    const { name, rawName, inlineValue } = token;
    const isShort = !rawName.startsWith('--');
    const flag = Object.hasOwn(table, name) ? table[name] : undefined;
    if (flag === undefined) {
      throw new UsageError(
        isShort ? `unknown shorthand flag: '${name}' in ${args[token.index]}` : `unknown flag: ${rawName}`,
      );
    }
    if (flag.placeholder && token.value === undefined) throw new UsageError(`flag needs an argument: ${rawName}`);
    const value = isShort && inlineValue ? token.value.replace(/^=/, '') : (token.value ?? 'true');
    try {
      values[name] = flag.read(value, values[name]);
    } catch (error) {
      throw new UsageError(
        `invalid argument "${value}" for "--${name}" flag: ${error instanceof Error ? error.message : ''}`,
      );
    }
  }
  // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- each came from the `read` of its own flag
  return { values: values as Values<Table>, words: positionals };
}

/** The first argument that is neither a flag nor the value of one in the table. */
export const firstWord = (table: Flags, args: readonly string[]): string | undefined =>
  tokenize(table, args).positionals[0];

function tokenize(table: Flags, args: readonly string[]) {
  const options = Object.fromEntries(
    Object.entries(table).map(([name, { short, placeholder }]) => [
      name,
      { type: placeholder ? ('string' as const) : ('boolean' as const), ...(short ? { short } : {}) },
    ]),
  );
  return parseArgs({ args: [...args], options, strict: false, tokens: true });
}

export function describeFlags(table: Flags): string {
  const lines = Object.entries(table).map(([name, { short, placeholder, help }]) => {
    const spelling = `${short ? `-${short},` : '   '} --${name} ${placeholder ?? ''}`;
    return `  ${spelling.padEnd(34)}${help}\n`;
  });
  return lines.join('');
}
