import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { programs } from '../../../src/testing/programs/catalog.js';
import { Child } from '../../../src/testing/programs/child.js';
import { usePrograms } from '../../e2e/support/programs.js';
import { useScratchDirs } from '../../e2e/support/scratch.js';

describe('startPostgres', function () {
  this.timeout(240_000);
  usePrograms(programs.postgres);
  const scratchDir = useScratchDirs();

  it('syncs its commits, and leaves no process when its owner is killed while it is frozen', async () => {
    const owner = fileURLToPath(new URL('abandoning-owner.ts', import.meta.url));
    const { code, stdout, stderr } = await new Child([process.execPath, '--import=tsx', owner, scratchDir()]).ended;
    expect(code, stderr).to.equal('SIGKILL');
    const { fsync, pids } = JSON.parse(stdout);
    expect(fsync).to.equal('on');
    expect(pids).to.have.length.above(3);
    await eventually(async () => {
      const states = (await new Child(['ps', '-o', 'stat=', '-p', pids.join(',')]).ended).stdout;
      expect(states.split(/\s+/).filter((state) => state !== '' && !state.startsWith('Z'))).to.deep.equal([]);
    });
  });
});
