import { CONNECTION_FLAGS, withConnection, type Connection } from './connection.js';
import { describeFlags, parseFlags, toggle, UsageError, type Flags, type Values } from './flags.js';

export interface Command {
  readonly name: string;
  readonly summary: string;
  /** `args` is the whole command line, with the command's name as its first word. */
  run(args: readonly string[]): Promise<void>;
}

interface Definition<Own extends Flags> {
  readonly name: string;
  readonly summary: string;
  /** What help calls the one word that it takes. */
  readonly argument: string;
  readonly flags: Own;
  run(argument: string, flags: Values<Own>, connection: Connection): Promise<void>;
}

export const COMMON_FLAGS = { ...CONNECTION_FLAGS, help: { ...toggle('Print this help'), short: 'h' } };

export function defineCommand<Own extends Flags>(definition: Definition<Own>): Command {
  const { name, summary, argument, flags } = definition;
  const usage = `Usage:\n  kubectl pizza ${name} ${argument} [options]`;
  const help = `${summary}\n\n${usage}\n\nOptions:\n${describeFlags(flags)}\nCommon options:\n${describeFlags(COMMON_FLAGS)}`;
  return {
    name,
    summary,
    async run(args) {
      const { values, words } = parseFlags({ ...flags, ...COMMON_FLAGS }, args);
      const common: Values<typeof COMMON_FLAGS> = values;
      if (common.help) return void process.stdout.write(help);
      const [, word, ...more] = words;
      if (word === undefined || more.length > 0) {
        throw new UsageError(`exactly one ${argument} is required, got ${words.length - 1}`);
      }
      await withConnection(common, (connection) => definition.run(word, values, connection));
    },
  };
}
