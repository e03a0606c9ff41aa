import { expect } from 'chai';
import { postgres } from '../../support/postgres.js';
import { eventually, plane } from '../support/index.js';
import { kubectl } from '../support/restaurant.js';
import { customer } from './customers.js';

const ticket = (name, labels = {}) => ({
  apiVersion: 'helpdesk.example.com/v1',
  kind: 'Ticket',
  metadata: { name, labels },
  spec: { subject: `About ${name}` },
});

export function describeTickets(scene) {
  describe('a REST service', () => {
    const stored = () => [...scene.desk.tickets.values()].filter(({ project }) => project === scene.namespace);

    it('is written and selected as the user, and followed with kubectl get -w', async () => {
      await scene.kubectl('create -f -', ticket('a', { urgent: 'yes' }), ticket('b'), ticket('c', { urgent: 'yes' }));
      expect([...scene.desk.users]).to.include(plane.admin.name);
      const watching = plane.spawnKubectl([
        '-n',
        scene.namespace,
        'get',
        'tickets',
        '-l',
        'urgent',
        '-w',
        '--output-watch-events',
      ]);
      try {
        await eventually(() => expect(watching.stdout).to.match(/ADDED +a .*\nADDED +c /));
        Object.assign(stored()[0], { open: false, revision: 2 });
        await scene.kubectl('delete ticket c');
        await eventually(() =>
          expect(watching.stdout)
            .to.match(/MODIFIED +a +About a +false/)
            .and.match(/DELETED +c /),
        );
      } finally {
        await watching.stop('SIGKILL');
      }
    });

    it('is a 503 when a proxy in front of it says 404', async () => {
      scene.desk.isDown = true;
      const path = `/apis/helpdesk.example.com/v1/namespaces/${scene.namespace}/tickets/a`;
      const { status } = await plane.client.request(path).finally(() => (scene.desk.isDown = false));
      expect(status).to.equal(503);
    });

    it('is emptied with its namespace, unlike the table, which did not opt in', async function () {
      // The controller pauses for 5 s before it looks at a namespace.
      this.timeout(60_000);
      await scene.kubectl(
        'create -f -',
        ...['a', 'b', 'c'].map((name) => ticket(name)),
        customer('ann', { email: 'a' }),
      );
      await kubectl(['delete', 'namespace', scene.namespace]);
      expect(stored()).to.deep.equal([]);
      const rows = await postgres.query(
        `SELECT login FROM customers WHERE region = '${scene.namespace}'`,
        scene.database,
      );
      expect(rows).to.deep.equal([{ login: 'ann' }]);
    });
  });
}
