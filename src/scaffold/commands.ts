import type { CommandDefinition } from '../apiserver/server/api-definition.js';

/** Nothing of them is imported until one is run, so that a server does not load them. */
export const projectCommands: readonly CommandDefinition[] = [
  {
    name: 'init',
    description: 'write a project for an API of your own',
    run: async (args) => (await import('./init.js')).runInit(args),
  },
  {
    name: 'generate',
    description: "generate a project's conversions, defaulters, schemas and APIServices from its types",
    run: async (args) => (await import('./generate.js')).runGenerate(args),
  },
];
