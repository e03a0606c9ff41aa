import { commandLine } from '../../src/apiserver/commands/command-line.js';
import { controllers } from '../../src/restaurant/controllers/index.js';
import { restaurant } from '../../src/restaurant/index.js';
import { buildCommand } from '../../src/scaffold/build.js';
import { devCommand } from '../../src/scaffold/dev.js';
import { generateCommand } from '../../src/scaffold/generate.js';
import { initCommand } from '../../src/scaffold/init.js';

const NAME = 'pizza-apiserver';

function sections(command, title) {
  const help = command.configureHelp({ helpWidth: 120 }).helpInformation();
  return [
    `## ${title}\n\n\`\`\`text\n${help}\`\`\``,
    ...command.commands.flatMap((each) => sections(each, `${title} ${each.name()}`)),
  ];
}

export function flags() {
  const { commands } = commandLine({ name: NAME, version: '', ...restaurant, controllers });
  return [
    '# Commands and flags',
    'Every API built on the library has `serve`, `store` and `doctor`, with its own name in the environment variables.',
    ...commands.flatMap((command) => sections(command, command.name())),
    ...sections(initCommand(), 'init'),
    ...sections(generateCommand(), 'generate'),
    ...sections(buildCommand(), 'build'),
    ...sections(devCommand(), 'dev'),
  ];
}
