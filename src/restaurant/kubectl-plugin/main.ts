#!/usr/bin/env node
import { constants } from 'node:os';
import { COMMON_FLAGS } from './command.js';
import { firstWord, parseFlags, UsageError } from './flags.js';
import { logs } from './logs.js';
import { codeOf, describeFailure } from './messages.js';
import { order } from './order.js';

const COMMANDS = [order, logs];

const HELP = `Order pizzas, and follow the orders.

Commands:
${COMMANDS.map(({ name, summary }) => `  ${name.padEnd(8)}${summary}`).join('\n')}

Use "kubectl pizza <command> --help" for a command's options.
`;

// A reader that leaves early, as `head` does, ends kubectl without a word.
process.stdout.on('error', (error) => {
  if (codeOf(error) === 'EPIPE') process.exit(128 + constants.signals.SIGPIPE);
  console.error(describeFailure(error));
  process.exit(1);
});

const args = process.argv.slice(2);
const word = firstWord(COMMON_FLAGS, args);
const command = COMMANDS.find(({ name }) => name === word);
try {
  if (command) await command.run(args);
  else {
    if (word !== undefined && word !== 'help') throw new UsageError(`unknown command "${word}" for "kubectl pizza"`);
    parseFlags(COMMON_FLAGS, args);
    process.stdout.write(HELP);
  }
} catch (error) {
  console.error(describeFailure(error));
  if (error instanceof UsageError)
    console.error(`See 'kubectl pizza ${command ? `${command.name} ` : ''}--help' for usage.`);
  process.exitCode = 1;
}
