import { expect } from 'chai';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { Child } from '../../../src/testing/programs/child.js';
import { familyOf, stillRunning } from '../../e2e/support/processes.js';

describe('Child', () => {
  it('passes arguments and input untouched, and gives the code and both outputs', async () => {
    const child = new Child(['sh', '-c', 'cat; printf %s "$0" >&2; exit 3', '$(a) "b" *'], { input: 'zoë' });
    expect(await child.ended).to.eql({ code: 3, stdout: 'zoë', stderr: '$(a) "b" *' });
  });

  it('kills a program that runs past its time', async () => {
    expect(await new Child(['sleep', '600'], { timeoutMs: 1 }).ended).to.include({ code: 'SIGKILL' });
  });

  it('ends what the program leaves behind', async () => {
    const { stdout } = await new Child(['sh', '-c', 'sleep 600 & echo $!']).ended;
    expect(stdout).to.match(/^\d+\n$/);
    await eventually(() => expect(stillRunning([Number(stdout)])).to.eql([]));
  });

  it('ends when its parent is killed with SIGKILL, even while paused', async () => {
    const script = `
      import { Child } from '${new URL('../../../src/testing/programs/child.js', import.meta.url)}';
      const child = new Child(['sh', '-c', 'echo $$; sleep 600']);
      while (child.stdout === '') await new Promise((resolve) => setTimeout(resolve, 10));
      child.signal('SIGSTOP');
      process.stdout.write(child.stdout);`;
    const parent = new Child([process.execPath, '--import=tsx', '--input-type=module', '--eval', script]);
    await eventually(() => expect(parent.stdout, parent.stderr).to.match(/^\d+\n$/));
    const family = familyOf(parent.pid);
    expect(family).to.include(Number(parent.stdout));

    await parent.stop('SIGKILL');
    await eventually(() => expect(stillRunning(family)).to.eql([]));
  });
});
