import { Option } from 'commander';
import type { ApiDefinition } from '../server/api-definition.js';
import { DEFAULT_OPTIONS, type ServerOptions } from '../server/options.js';
import type { FlagParser } from './flag-values.js';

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
  flags.map((each) => each.env(`${name}_${each.name()}`.toUpperCase().replace(/[^A-Z0-9]/g, '_')));
