import { messageOf } from '../../machinery/errors/message-of.js';
import type { Flag, FlagReader } from '../../machinery/flag.js';
import type { ApiDefinition } from './api-definition.js';

/** What was given for a definition's own flags, by name, as in `{ '--database-url': 'postgres://db' }`. */
export type FlagTexts = Readonly<Record<string, string>>;

/** Masks each secret in a text. */
export type Hide = (text: string) => string;

export const flagName = ({ usage }: Flag<unknown>): string => /--[^\s,|]+/.exec(usage)?.[0] ?? usage;

/** `--cert-dir` of `my-server` is `MY_SERVER_CERT_DIR`. */
export const variableFor = (program: string, flag: string): string =>
  `${program}_${flag.replace(/^--/, '')}`.toUpperCase().replace(/[^A-Z0-9]/g, '_');

/** Those of a process that serves. */
export const servingFlags = ({ flags = [], dependencies = [] }: ApiDefinition): Flag<unknown>[] => [
  ...new Set([...flags, ...dependencies.flatMap((dependency) => dependency.flags ?? [])]),
];

/** Parses each flag once. Throws for one that is missing or invalid, so that no request is the first to find out. */
export function readFlags(program: string, flags: readonly Flag<unknown>[], given: FlagTexts): FlagReader {
  const values = new Map(flags.map((flag) => [flag, valueOf(program, flag, given[flagName(flag)] ?? flag.default)]));
  return <T>(flag: Flag<T>) => {
    if (!values.has(flag)) {
      throw new Error(
        `${flagName(flag)} is not among the definition's flags: a server reads those of the API and its dependencies, and a controller its own`,
      );
    }
    // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- it is what this very flag parsed
    return values.get(flag) as T;
  };
}

function valueOf(program: string, flag: Flag<unknown>, text: string | undefined): unknown {
  const name = flagName(flag);
  // An empty variable is what a shell or a Secret gives for one that was never set.
  if (text === undefined || (text === '' && flag.default === undefined)) {
    throw new Error(`${name} must be given, or $${variableFor(program, name)} set: ${flag.meaning}`);
  }
  try {
    return flag.parse(text);
  } catch (error) {
    // eslint-disable-next-line preserve-caught-error -- a parser may quote any part of the text
    throw new Error(`${name} is invalid${flag.isSecret ? `; it takes ${flag.meaning}` : `. ${messageOf(error)}`}`);
  }
}

export function hidingSecrets(flags: readonly Flag<unknown>[], given: FlagTexts): Hide {
  const secrets = flags
    .filter(({ isSecret }) => isSecret)
    .map((flag) => (given[flagName(flag)] ?? flag.default ?? '').trim())
    .filter(Boolean)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)])
    .sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, '[redacted]'), text);
}
