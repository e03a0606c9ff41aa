import { expect } from 'chai';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inCheckout } from '../../../hack/checkout.js';
import { Child } from '../../../src/testing/programs/child.js';
import { useScratchDirs } from '../../e2e/support/scratch.js';

describe('a test whose program cannot be had', () => {
  const scratchDir = useScratchDirs();

  async function runWith(env) {
    const dir = scratchDir();
    const file = join(dir, 'widget.test.mjs');
    writeFileSync(
      file,
      `import { usePrograms } from '${new URL('../../e2e/support/programs.js', import.meta.url)}';
      describe('the widget', () => {
        usePrograms({ name: 'widget', versions: { from: '1.0', through: '1.0' }, condaPackage: 'widget' });
        it('turns', () => {});
      });`,
    );
    const mocha = [process.execPath, inCheckout('node_modules/mocha/bin/mocha.js'), '--reporter=json', file];
    const { code, stdout, stderr } = await new Child(mocha, { env: { PATH: dir, XDG_CACHE_HOME: dir, ...env } }).ended;
    return { code, stderr, ...JSON.parse(stdout) };
  }

  it('is skipped by name for a user, with the reason', async () => {
    const { code, pending, stderr } = await runWith({});
    expect(code).to.equal(0);
    expect(pending.map(({ fullTitle }) => fullTitle)).to.eql(['the widget turns']);
    expect(stderr).to.contain('Skipped: widget 1.0 is needed');
  });

  it('fails in CI', async () => {
    const { code, failures } = await runWith({ CI: 'true' });
    expect(code).to.equal(1);
    expect(failures[0].err.message).to.contain('widget 1.0 is needed');
  });
});
