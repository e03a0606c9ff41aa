import { expect } from 'chai';
import { eventually } from '../../../src/testing/index.js';

const report = (name, spec) => ({ apiVersion: 'scans.example.com/v1', kind: 'Report', metadata: { name }, spec });

export function describeReports(scene) {
  describe('reports', () => {
    const names = async (flags = '') => (await scene.kubectl(`get reports -o name${flags}`)).trim();

    it('may be larger than etcd allows, are found by image, and go a day after they are superseded', async () => {
      const document = { text: 'x'.repeat(4_000_000) };
      await scene.kubectl('create -f -', report('old', { image: 'a', document }), report('new', { image: 'b' }));
      expect(await names(' --field-selector spec.image=a')).to.equal('report.scans.example.com/old');

      const supersededAt = new Date(Date.now() - 24 * 3600_000).toISOString();
      await scene.kubectl(`patch report old --type merge -p ${JSON.stringify({ spec: { supersededAt } })}`);
      await eventually(async () => expect(await names()).to.equal('report.scans.example.com/new'));
    });
  });
}
