import { readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { inCheckout } from '../../hack/checkout.js';
import { compile } from '../../hack/compile.js';
import { Child } from '../../src/testing/programs/child.js';
import { postgres, usePostgres } from '../support/postgres.js';
import { progress } from './support/programs.js';
import { useScratchDirs } from './support/scratch.js';

const DATABASE = 'postgres://me:hunter2@127.0.0.1/shop';
const MASKED = 'postgres://me:xxxxx@127.0.0.1/shop';
const MISPLACED = 'was given a URL with a password';

describe("a URL's password", function () {
  this.timeout(120_000);
  usePostgres();
  const scratch = useScratchDirs();
  before(() => compile(progress));

  async function failureOf(args, env = {}) {
    const cwd = scratch();
    const child = new Child([process.execPath, inCheckout('dist/main.js'), ...args], { cwd, env });
    const { code, stdout, stderr } = await child.ended;
    expect(code).to.equal(1);
    expect([stdout, stderr, ...(await readdir(cwd, { recursive: true }))].join()).not.to.include('hunter2');
    return stderr;
  }

  const cases: [string[], string][] = [
    [['store', 'verify', DATABASE], `the argument <file> ${MISPLACED}; a store's URL goes in --storage`],
    [['store', 'backup', 'postgres://127.0.0.1/shop?password=hunter2'], `the argument <file> ${MISPLACED}`],
    [['store', 'restore', 'host=127.0.0.1 password=hunter2'], `the argument <file> ${MISPLACED}`],
    [['store', 'copy', '--from', `level:${DATABASE}`, '--to', 'level:x'], `"level:" in --from ${MISPLACED}`],
    [['store', DATABASE], `unknown command '${MASKED}'`],
    [['serve', `--storag=${DATABASE}`], "unknown option '--storag=xxxxx'"],
    [['serve', '--storage-password=hunter2'], "unknown option '--storage-password=xxxxx'"],
    [['serve', '--standalone', `--storage=level:${DATABASE}`], `"level:" in --storage ${MISPLACED}`],
    [['serve', `--storage-password-file=${DATABASE}`], `--storage-password-file ${MISPLACED}`],
    [['doctor', '--kubeconfig', DATABASE], `--kubeconfig ${MISPLACED}`],
    [['generate', `--storage=${DATABASE}`], "unknown option '--storage=xxxxx'"],
    [['init', DATABASE, '--group=a.example.com', '--kind=Lamp', '--name=a'], `the argument <dir> ${MISPLACED}`],
    [['store', 'verify', 'me:hunter2@127.0.0.1/shop'], 'me:xxxxx@127.0.0.1/shop'],
  ];
  for (const [args, error] of cases) {
    it(`is not printed by ${args.join(' ')}`, async () => expect(await failureOf(args)).to.include(error));
  }

  it('is not printed from the environment', async () => {
    const stderr = await failureOf(['serve'], { PIZZA_APISERVER_SECURE_PORT: DATABASE });
    expect(stderr).to.include(`value '${MASKED}' from env`);
  });

  it('is not printed from a secret flag, by a dependency that logs it and then fails to start', async () => {
    const cwd = scratch();
    const program = `
      import { runCommandLine, secretFlag } from '${pathToFileURL(inCheckout('dist/apiserver/index.js'))}';
      const key = secretFlag('--key', 'a key');
      function start({ flag, log }) {
        log.info({ using: flag(key) }, 'connecting');
        throw new Error('cannot use ' + flag(key));
      }
      await runCommandLine({ name: 'a', version: '1', resources: [], dependencies: [{ name: 'db', flags: [key], start }] });`;
    await writeFile(join(cwd, 'main.mjs'), program);
    const child = new Child([process.execPath, 'main.mjs', '--standalone'], { cwd, env: { A_KEY: 'hunter2' } });
    const { code, stderr } = await child.ended;
    expect(stderr).to.include('"using":"[redacted]"').and.include('error: cannot start "db": cannot use [redacted]');
    expect(code).to.equal(1);
  });

  it('is not printed from a kubeconfig', async () => {
    const file = join(scratch(), 'kubeconfig');
    const clusters = [{ name: 'a', cluster: { server: 'http://me:hunter2@127.0.0.1' } }];
    const contexts = [{ name: 'a', context: { cluster: 'a' } }];
    await writeFile(file, JSON.stringify({ 'current-context': 'a', clusters, contexts }));
    expect(await failureOf(['doctor', '--kubeconfig', file])).to.include('server http://127.0.0.1 is not an https');
  });

  it('is not printed when PostgreSQL refuses it, or when its separator is mistyped', async () => {
    const url = Object.assign(new URL(await postgres.createDatabase()), { password: 'hunter2' });
    expect(await failureOf(['store', 'verify', `--storage=${url.href}`])).to.include('password authentication failed');
    url.password = postgres.password;
    expect(await failureOf(['store', 'verify', `--storage=${url.href}&password=hunter2`])).to.include('is malformed');
  });
});
