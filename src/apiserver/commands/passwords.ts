// A database's URL may hold its password, and errors end up in logs, tickets and terminals that others see.
import type { Command } from 'commander';
import { messageOf } from '../../machinery/errors/message-of.js';
import type { Hide } from '../server/flag-values.js';

/** Greedy, since a password that was not percent-encoded may hold any character. */
const IN_URL = [/:\/\/[^:/]*:(.+)@/s, /[?&\s]password\s*=(.+)/is];
/** These may as well be a file's name, so they are only hidden. */
const IN_MISTYPED_URL = [/:(?!\/)(.+)@/s, /password\s*=(.+)/is];

/** The options whose value is a backend's URL. */
const URL_OPTIONS = ['storage', 'from', 'to'];

/** Masks each password that the process was given, in an argument or in the environment. */
export function hidePasswords(message: string, given = [...process.argv, ...Object.values(process.env)]): string {
  let hidden = message;
  for (const pattern of [...IN_URL, ...IN_MISTYPED_URL]) {
    for (const text of given) {
      const [context, password] = pattern.exec(text ?? '') ?? [];
      if (context === undefined || password === undefined) continue;
      // With its context: masking a password such as "postgres" wherever it occurs would give it away.
      const at = context.lastIndexOf(password);
      const masked = `${context.slice(0, at)}xxxxx${context.slice(at + password.length)}`;
      for (const quote of [String, escaped]) hidden = hidden.split(quote(context)).join(quote(masked));
    }
  }
  return hidden;
}

const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);

/** For `catch`: passes a command's failure on, less the texts of its secret flags. */
export const failingWithout =
  (hide: Hide) =>
  (cause: unknown): never => {
    throw new Error(hide(messageOf(cause)), { cause });
  };

/** An option that is misspelt, or given to the wrong command, may be a secret one. */
const withoutUnknownValue = (message: string): string =>
  message.replace(/^(error: unknown option '[^=']*)=.*'/s, "$1=xxxxx'");

/** Keeps passwords out of the parser's errors, and refuses a URL that has one where no URL belongs. */
export function guardPasswords(program: Command): Command {
  const hideInErrors = (command: Command): void => {
    command.configureOutput({ outputError: (message, write) => write(hidePasswords(withoutUnknownValue(message))) });
    command.commands.forEach(hideInErrors);
  };
  hideInErrors(program);
  return program.hook('preAction', (_program, command) => refuseMisplacedUrl(command));
}

/** Taken for a path, it would be quoted in many forms, and might become the name of a file. */
function refuseMisplacedUrl(command: Command): void {
  for (const option of command.options) {
    const value: unknown = command.getOptionValue(option.attributeName());
    const takesUrl = URL_OPTIONS.includes(option.name());
    if (!holdsPassword(value) || (takesUrl && !String(value).startsWith('level:'))) continue;
    const what = takesUrl ? `"level:" in --${option.name()}` : `--${option.name()}`;
    throw new Error(`${what} was given a URL with a password, which does not belong there`);
  }
  const misplaced = command.registeredArguments.find((_argument, index) => holdsPassword(command.processedArgs[index]));
  if (!misplaced) return;
  const hint = command.options.some((option) => option.name() === 'storage') ? "; a store's URL goes in --storage" : '';
  throw new Error(`the argument <${misplaced.name()}> was given a URL with a password${hint}`);
}

const holdsPassword = (value: unknown): boolean =>
  [value].flat().some((each) => typeof each === 'string' && IN_URL.some((pattern) => pattern.test(each)));
