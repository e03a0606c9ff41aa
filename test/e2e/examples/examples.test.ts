import { inCheckout } from '../../../hack/checkout.js';
import { compile } from '../../../hack/compile.js';
import { examples } from '../../../src/examples/index.js';
import { postgres, usePostgres } from '../../support/postgres.js';
import { freshNamespace, plane, programs, useControlPlane, usePrograms } from '../support/index.js';
import { progress } from '../support/programs.js';
import { kubectl } from '../support/restaurant.js';
import { describeCohabitation } from './cohabitation.js';
import { createCustomers, describeCustomers } from './customers.js';
import { startHelpDesk } from './help-desk.js';
import { describeReports } from './reports.js';
import { describeScaling } from './scaling.js';
import { describeTickets } from './tickets.js';

describe('the examples: six groups in one server', () => {
  usePrograms(programs.kubeControllerManager);
  usePostgres();
  useControlPlane();
  const scene = {
    namespace: '',
    database: '',
    desk: undefined,
    kubectl: (line, ...objects) =>
      kubectl(['-n', scene.namespace, ...line.split(' ')], {
        input: objects.map((each) => JSON.stringify(each)).join('\n'),
      }),
  };
  let server, controllers;

  before('start the systems, the server and the controllers', async function () {
    this.timeout(0);
    [scene.database, scene.desk] = await Promise.all([postgres.createDatabase(), startHelpDesk()]);
    await Promise.all([createCustomers(scene.database), compile(progress)]);
    const env = { EXAMPLES_APISERVER_DATABASE_URL: scene.database, EXAMPLES_APISERVER_HELP_DESK_URL: scene.desk.url };
    const scheme = { kinds: examples.resources.map(({ kind }) => kind) };
    const command = [process.execPath, inCheckout('dist/examples/main.js')];
    server = await plane.startServer({ name: 'examples', scheme, command, env });
    controllers = await plane.startControllerManager();
  });
  after('stop them', async () => {
    await controllers?.stop();
    await server?.remove();
    scene.desk?.close();
  });
  beforeEach('make a namespace', async () => (scene.namespace = await freshNamespace()));

  describeCustomers(scene);
  describeTickets(scene);
  describeReports(scene);
  describeScaling(scene);
  describeCohabitation(scene);
});
