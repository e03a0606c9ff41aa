import { isIP } from 'node:net';
import { InvalidArgumentError, Option } from 'commander';
import { parseDurationMs } from '../../machinery/duration.js';
import { messageOf } from '../../machinery/errors/message-of.js';
import { type NamespacedName, parseNamespacedName } from '../../machinery/meta/namespaced-name.js';
import { isValidSizeLimit } from '../../machinery/object-size.js';
import { parseQuantity } from '../../machinery/quantity.js';
import type { ApiDefinition } from '../server/api-definition.js';
import { variableFor } from '../server/flag-values.js';
import { DEFAULT_OPTIONS, type ServerOptions } from '../server/options.js';

/** A flag that sets one of the options. `shownDefault` is for a default that is not written as it is held. */
export function flag<K extends keyof ServerOptions>(
  key: K,
  usage: string,
  meaning: string,
  parse: FlagParser<NonNullable<ServerOptions[K]>>,
  shownDefault?: string,
): Option {
  const defaults: Partial<ServerOptions> = DEFAULT_OPTIONS;
  const option = new Option(usage, meaning).argParser(parse).default(defaults[key], shownDefault);
  // Commander would name the option after the flag, which leaves out the unit.
  return Object.assign(option, { attributeName: () => key });
}

/** Lets each flag come from the environment too: `--cert-dir` of `my-server` is `MY_SERVER_CERT_DIR`. */
export const withEnvironment = ({ name }: Pick<ApiDefinition, 'name'>, flags: readonly Option[]): Option[] =>
  flags.map((each) => each.env(variableFor(name, each.name())));

/** How to open the backend: the same for `serve` and for the `store` commands. */
export const storageFlags = (): Option[] => [
  flag('storage', '--storage <url>', 'where objects are kept: level:DIR, postgres://... or memory:', String),
  flag('storagePasswordFile', '--storage-password-file <file>', "holds the database's password", String),
  flag('encryptionProviderConfig', '--encryption-provider-config <file>', 'an EncryptionConfiguration', String),
];

/** Reads a flag's text, or throws what is wrong with it. `previous` is its value so far. */
export type FlagParser<T> = (text: string, previous: T) => T;

/** The value of a flag that takes a duration. Far beyond any use, and within what a timer can wait. */
const MAX_DURATION_MS = 24 * 3_600_000;

export const integerBetween =
  (min: number, max: number): FlagParser<number> =>
  (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };

export const perSecond: FlagParser<number> = (text) => {
  if (/^\d*\.?\d+$/.test(text) && Number(text) >= 0.001 && Number(text) <= 1_000_000) return Number(text);
  throw new InvalidArgumentError('It must be a number from 0.001 to 1000000.');
};

export const durationMsFrom =
  (minMs: number): FlagParser<number> =>
  (text) => {
    const ms = parseDurationMs(text);
    if (ms !== undefined && ms >= minMs && ms <= MAX_DURATION_MS) return ms;
    throw new InvalidArgumentError(`It must be a duration from ${minMs}ms to 24h, such as 1m30s.`);
  };

export const byteCount: FlagParser<number> = (text) => {
  const bytes = Math.floor(parseQuantity(text)?.toNumber() ?? 0);
  if (bytes > 0 && Number.isSafeInteger(bytes)) return bytes;
  throw new InvalidArgumentError('It must be a size, such as 500Mi or 2Gi.');
};

export const objectSize: FlagParser<number> = (text) => {
  const bytes = Math.floor(parseQuantity(text)?.toNumber() ?? 0);
  if (isValidSizeLimit(bytes)) return bytes;
  throw new InvalidArgumentError('It must be a size from 1Ki to 64Mi.');
};

export const oneOf =
  <T>(choices: Readonly<Record<string, T>>): FlagParser<T> =>
  (text) => {
    const chosen = Object.entries(choices).find(([name]) => name === text);
    if (chosen === undefined) throw new InvalidArgumentError(`It must be ${Object.keys(choices).join(' or ')}.`);
    return chosen[1];
  };

/** Items are separated by commas, and the flag may be repeated. */
export const listOf =
  <T>(parseItem: (text: string) => T): FlagParser<readonly T[]> =>
  (text, previous) => [
    ...previous,
    ...text
      .split(',')
      .map((item) => item.trim())
      .filter(Boolean)
      .map(parseItem),
  ];

export const ipAddress: FlagParser<string> = (text) => {
  if (isIP(text) === 0) throw new InvalidArgumentError('It must be an IP address, such as 0.0.0.0 or ::1.');
  return text;
};

export const namespacedName: FlagParser<NamespacedName> = (text) => {
  const parsed = parseNamespacedName(text);
  if (parsed !== undefined) return parsed;
  throw new InvalidArgumentError('It must be NAMESPACE/NAME.');
};

export function originPattern(text: string): RegExp {
  // Unpinned, `example.com` would let in `example.com.evil.test` too.
  if (!/\^|\/\//.test(text) || !/\$/.test(text)) {
    throw new InvalidArgumentError('Each pattern must pin both ends of the host, as //example\\.com(:|$) does.');
  }
  return regularExpression(text);
}

export function regularExpression(text: string): RegExp {
  try {
    return new RegExp(text);
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

/** For a flag of upstream's that has no meaning here. */
export const refusedBecause =
  (why: string): FlagParser<never> =>
  () => {
    throw new InvalidArgumentError(why);
  };
