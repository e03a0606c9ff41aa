import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inCheckout } from '../../hack/checkout.js';
import { Child } from '../../src/testing/programs/child.js';
import { eventually, usePrograms } from './support/index.js';
import { familyOf, stillRunning } from './support/processes.js';
import { CONTROL_PLANE_PROGRAMS } from './support/programs.js';
import { useScratchDirs } from './support/scratch.js';

const TIMEOUT_MS = 240_000;

const untilOrderIs = (type) => `kubectl -n kube-public wait --for=condition=${type} order/table-one --timeout=2m`;

// One story, told in order: each start of a control plane takes seconds.
describe('npm start', function () {
  this.timeout(TIMEOUT_MS);
  usePrograms(...CONTROL_PLANE_PROGRAMS);
  let stateHome;
  let run;
  after(() => run?.stop('SIGKILL'));
  const scratchDir = useScratchDirs();

  const npmStart = () =>
    new Child(['npm', '--prefix', inCheckout(), 'start'], { env: { ...process.env, XDG_STATE_HOME: stateHome } });

  async function startAndWait() {
    run = npmStart();
    const gone = new AbortController();
    run.ended.then(({ stderr }) => gone.abort(new Error(`npm start ended:\n${stderr}`)));
    await eventually(() => expect(run.stdout).to.contain('Press Ctrl-C'), {
      timeoutMs: TIMEOUT_MS,
      signal: gone.signal,
    });
  }

  /** Each row's name and cost. */
  function pizzasShown() {
    const [head, ...rows] = run.stdout
      .split('$ kubectl get pizzas\n')[1]
      .split('\n\n')[0]
      .split('\n')
      .map((row) => row.split(/ {2,}/));
    expect(head).to.eql(['NAME', 'TOPPINGS', 'COST', 'AGE']);
    return rows.map(([name, , cost]) => `${name} ${cost}`);
  }

  function inAnotherTerminal(command) {
    const [exportLine] = /^ *export .*$/m.exec(run.stdout);
    return new Child(['sh', '-c', `${exportLine}\n${command}`], {
      env: { ...process.env, KUBECACHEDIR: join(stateHome, 'cache') },
    }).ended;
  }

  before('start it', () => {
    stateHome = scratchDir();
    return startAndWait();
  });

  it('shows the example pizzas', () => {
    expect(pizzasShown()).to.eql(['diavola 5', 'extra-cheese 2.5', 'house 3', 'margherita 1.7']);
  });

  it('prints a line that points the user’s kubectl at it', async () => {
    const { stdout, stderr } = await inAnotherTerminal('kubectl get toppings -o jsonpath={.items[*].metadata.name}');
    expect({ stdout, stderr }).to.eql({ stdout: 'basil mozzarella salami tomato', stderr: '' });
  });

  it('starts baking the example order', async () => {
    const outcome = await inAnotherTerminal(
      `kubectl -n kube-public apply -f '${inCheckout('artifacts/example/orders')}' && ${untilOrderIs('Started')}`,
    );
    expect(outcome).to.include({ code: 0, stderr: '' });
  });

  it('tells a second start that the first is running', async () => {
    const { code, stderr } = await npmStart().ended;
    expect(code).to.equal(1);
    expect(stderr).to.contain(`a control plane is already running in ${join(stateHome, 'pizza-apiserver')}`);
  });

  it('leaves no process after Ctrl-C, and has the user’s changes the next time', async () => {
    const calzone =
      '{"apiVersion":"restaurant.programming-kubernetes.info/v1beta1","kind":"Pizza","metadata":{"name":"calzone"}}';
    const changes = await inAnotherTerminal(`echo '${calzone}' | kubectl create -f - && kubectl delete pizza house`);
    expect(changes).to.include({ code: 0, stderr: '' });

    const family = familyOf(run.pid);
    expect(family.length).to.be.at.least(6, 'npm, the script, etcd, kube-apiserver, the server and the controller');
    // As a terminal does: to the whole foreground group.
    process.kill(-run.pid, 'SIGINT');
    expect((await run.ended).stderr).to.contain('Stopping');
    await eventually(() => expect(stillRunning(family)).to.eql([]));
    const log = readFileSync(join(stateHome, 'pizza-apiserver/logs/pizza-apiserver-controller.log'), 'utf8');
    expect(log)
      .to.contain('released the lease')
      .and.not.to.match(/"level":"(warn|error|fatal)"/);

    await startAndWait();
    expect(pizzasShown()).to.eql(['calzone 3', 'diavola 5', 'extra-cheese 2.5', 'margherita 1.7']);
  });

  it('finishes the order that it had started', async () => {
    expect(await inAnotherTerminal(untilOrderIs('Ready'))).to.include({ code: 0, stderr: '' });
  });
});
