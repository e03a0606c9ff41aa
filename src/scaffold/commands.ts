import type { Command } from 'commander';
import { guardPasswords } from '../apiserver/commands/passwords.js';
import type { CommandDefinition } from '../apiserver/server/api-definition.js';

const lazily = (name: string, description: string, load: () => Promise<Command>): CommandDefinition => ({
  name,
  description,
  async run(args) {
    await guardPasswords(await load()).parseAsync(args, { from: 'user' });
  },
});

/** Nothing of them is imported until one is run, so that a server does not load them. */
export const projectCommands: readonly CommandDefinition[] = [
  lazily('init', 'write a project for an API of your own', async () => (await import('./init.js')).initCommand()),
  lazily('generate', "generate a project's conversions, defaulters, schemas and APIServices from its types", async () =>
    (await import('./generate.js')).generateCommand(),
  ),
  lazily('build', 'generate and compile a project', async () => (await import('./build.js')).buildCommand()),
  lazily('dev', 'run a project, and restart it on each save', async () => (await import('./dev.js')).devCommand()),
];
