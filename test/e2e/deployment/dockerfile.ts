import { existsSync, readFileSync } from 'node:fs';
import { cp, mkdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { inCheckout } from '../../../hack/checkout.js';
import { runOrThrow } from '../../../src/testing/programs/child.js';

const linesOf = (file) =>
  readFileSync(inCheckout(file), 'utf8')
    .replaceAll('\\\n', ' ')
    .split('\n')
    .filter((line) => line.trim() !== '' && !line.startsWith('#'));

/** Knows the one form that the file has: everything ignored, then exceptions by name. */
function inContext(name) {
  const [first, ...exceptions] = linesOf('.dockerignore');
  if (first !== '*' || !exceptions.includes(`!${name}`)) throw new Error(`.dockerignore does not let ${name} in`);
  return inCheckout(name);
}

/**
 * Carries out the Dockerfile with no engine: each stage's root is a scratch folder, and `env` stands for the base image.
 * Gives the last stage. An instruction that is not known here is an error.
 */
export async function carryOutDockerfile({ scratchDir, env }) {
  const stages = [];
  const buildArgs = {};
  const instructions = {
    ARG(_, text) {
      const [name, value] = text.split('=');
      buildArgs[`\${${name}}`] = value;
    },
    FROM(_, text) {
      const [base, , name] = text.split(' ').filter((word) => !word.startsWith('--platform='));
      stages.push({ name, base: buildArgs[base] ?? base, root: scratchDir(), workdir: '/', env: { ...env } });
    },
    WORKDIR(stage, dir) {
      stage.workdir = dir;
      return mkdir(join(stage.root, dir), { recursive: true });
    },
    async COPY(stage, text) {
      const [, from, rest] = /^(?:--from=(\S+) )?(.*)$/.exec(text);
      const sources = rest.split(' ');
      const target = sources.pop();
      for (const source of sources) {
        const path = from ? join(stages.find(({ name }) => name === from).root, source) : inContext(source);
        const copy = join(stage.root, stage.workdir, target, target.endsWith('/') ? basename(source) : '');
        if (existsSync(copy)) throw new Error(`COPY ${text} overwrites ${copy}`);
        await cp(path, copy, { recursive: true, verbatimSymlinks: true });
      }
    },
    RUN: (stage, script) => runOrThrow(['sh', '-c', script], { cwd: join(stage.root, stage.workdir), env: stage.env }),
    ENV: (stage, text) => Object.assign(stage.env, Object.fromEntries([text.split('=')])),
    USER: (stage, user) => (stage.user = user),
    EXPOSE: (stage, port) => (stage.port = port),
    // The shell form is no JSON, and would put a shell between a signal and the server.
    ENTRYPOINT: (stage, json) => (stage.entrypoint = JSON.parse(json)),
    CMD: (stage, json) => (stage.cmd = JSON.parse(json)),
  };
  for (const line of linesOf('Dockerfile')) {
    const [, keyword, text] = /^(\S+) +(.*)$/.exec(line);
    if (!(keyword in instructions)) throw new Error(`cannot carry out ${keyword}`);
    await instructions[keyword](stages.at(-1), text);
  }
  return stages.at(-1);
}
