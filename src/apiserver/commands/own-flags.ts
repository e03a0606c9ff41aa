import { InvalidArgumentError, Option, type Command } from 'commander';
import { parseDurationMs } from '../../machinery/duration.js';
import { messageOf } from '../../machinery/errors/message-of.js';
import type { Flag } from '../../machinery/flag.js';
import { flagName, variableFor, type FlagTexts } from '../server/flag-values.js';
import { oneOf } from './flags.js';

/**
 * A flag that takes any text. Like each of its kind, it can come from the environment too, and must be given unless it
 * has a default.
 *
 * @example
 * ```ts
 * import { defineResource, runCommandLine, textFlag } from 'pizza-apiserver';
 * import { kinds } from './apis/generated/index.js';
 *
 * // serve --first-phase=New, or LAMPS_FIRST_PHASE=New
 * const firstPhase = textFlag('--first-phase', 'the phase of a new lamp', 'Pending');
 * const lamps = defineResource(kinds.Lamp, {
 *   prepare(lamp, { flag }) {
 *     lamp.status ??= { phase: flag(firstPhase) };
 *   },
 * });
 * await runCommandLine({ name: 'lamps', version: '0.1.0', resources: [lamps], flags: [firstPhase] });
 * ```
 */
export const textFlag = (name: string, meaning: string, byDefault?: string): Flag<string> => ({
  usage: `${name} <text>`,
  meaning,
  default: byDefault,
  parse: String,
});

/** A flag whose text is never printed. A line break at its end, as a Secret that was made from a file has, is dropped. */
export const secretFlag = (name: string, meaning: string, byDefault?: string): Flag<string> => ({
  usage: `${name} <secret>`,
  meaning,
  default: byDefault,
  isSecret: true,
  parse: (text) => text.replace(/\r?\n$/, ''),
});

/** A flag that takes a whole number of 0 or more. */
export const integerFlag = (name: string, meaning: string, byDefault?: number): Flag<number> => ({
  usage: `${name} <number>`,
  meaning,
  default: byDefault?.toString(),
  parse(text) {
    if (/^\d+$/.test(text) && Number.isSafeInteger(Number(text))) return Number(text);
    throw new Error('It must be a whole number of 0 or more.');
  },
});

/** A flag that takes `true` or `false`, and is true when given alone. */
export const booleanFlag = (name: string, meaning: string, byDefault = false): Flag<boolean> => ({
  usage: `${name} [boolean]`,
  meaning,
  default: String(byDefault),
  parse: (text) => oneOf({ true: true, false: false })(text, byDefault),
});

/** A flag that takes a duration, such as `1m30s`, and gives milliseconds. */
export const durationFlag = (name: string, meaning: string, byDefault?: string): Flag<number> => ({
  usage: `${name} <duration>`,
  meaning,
  default: byDefault,
  parse(text) {
    const ms = parseDurationMs(text);
    if (ms !== undefined) return ms;
    throw new Error('It must be a duration of 0 or more, such as 1m30s or 168h.');
  },
});

/** Adds the flags to a command, each with its environment variable. The function that it returns tells what was given. */
export function addFlags(command: Command, program: string, flags: readonly Flag<unknown>[]): () => FlagTexts {
  const given: Record<string, string> = {};
  for (const flag of flags) {
    const name = flagName(flag);
    const option = new Option(flag.usage, flag.default === undefined ? `${flag.meaning}; required` : flag.meaning);
    if (flag.default && !flag.isSecret) option.default(flag.default, flag.default);
    if (option.optional) option.preset('true');
    option.env(variableFor(program, name)).argParser((text) => {
      // Commander would quote the text in its error, so a secret is checked later.
      if (!flag.isSecret) refuseInvalid(flag, text);
      given[name] = text;
      return true;
    });
    // Under its own name it might take the place of one of the server's options.
    command.addOption(Object.assign(option, { attributeName: () => name, negate: false }));
  }
  return () => given;
}

function refuseInvalid({ parse }: Flag<unknown>, text: string): void {
  try {
    parse(text);
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}
