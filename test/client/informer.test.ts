import { expect } from 'chai';
import { stringAt } from '../../src/client/fields.js';
import { Informer } from '../../src/client/informer.js';
import { eventually } from '../../src/testing/control-plane/eventually.js';
import { startFakeCluster } from './fake-cluster.js';

const TIMING = { backoff: { firstDelayMs: 1, factor: 1, maxDelayMs: 1 }, watchSeconds: 45, graceMs: 0 };

const thing = (name, revision, value = `${name}${revision}`) => ({
  metadata: { name, namespace: 'n', resourceVersion: String(revision) },
  value,
});
const page = (revision, items, next = undefined) => ({
  metadata: { resourceVersion: String(revision), continue: next },
  items,
});

describe('Informer', () => {
  let fake, informer, changes, errors;
  beforeEach(async () => {
    fake = await startFakeCluster();
    [changes, errors] = [[], []];
  });
  afterEach(() => {
    informer.close();
    fake.close();
  });

  function start(options = {}) {
    informer = new Informer({
      client: fake.client,
      path: '/things',
      parse: (object) => stringAt(object, 'value'),
      onChange: ({ before, after }) => changes.push([before, after]),
      onError: (error) => errors.push(error.message),
      timing: TIMING,
      ...options,
    });
  }

  /** Resolves to the watch that follows a list at revision 5. */
  async function startWith(items, options = {}) {
    start(options);
    (await fake.next()).answer(200, page(5, items));
    return fake.next();
  }

  it('syncs only after the last page, and watches from its revision', async () => {
    start({ selectors: { labelSelector: 'a=b' } });
    (await fake.next()).answer(200, page(5, [thing('a', 1)], 'more'));
    const second = await fake.next();
    expect(second.query).to.deep.equal({ labelSelector: 'a=b', limit: '500', continue: 'more' });
    expect([informer.hasSynced, informer.values()]).to.deep.equal([false, []]);

    second.answer(200, page(5, [thing('b', 2)]));
    expect((await fake.next()).query).to.deep.equal({
      labelSelector: 'a=b',
      watch: 'true',
      resourceVersion: '5',
      allowWatchBookmarks: 'true',
      timeoutSeconds: '45',
    });
    expect([informer.hasSynced, informer.values(), informer.get('b', 'n')]).to.deep.equal([true, ['a1', 'b2'], 'b2']);
  });

  it('applies events in order, and resumes after the last bookmark', async () => {
    const watch = await startWith([]);
    watch.emit('ADDED', thing('a', 6));
    watch.emit('MODIFIED', thing('a', 7));
    watch.emit('DELETED', thing('a', 8));
    watch.emit('BOOKMARK', { metadata: { resourceVersion: '20' } });
    watch.response.end();
    expect((await fake.next()).query).to.include({ watch: 'true', resourceVersion: '20' });
    expect(changes).to.deep.equal([
      [undefined, 'a6'],
      ['a6', 'a7'],
      ['a7', undefined],
    ]);
    expect(errors).to.deep.equal([]);
  });

  it('resumes after the last whole event when the connection breaks inside the next', async () => {
    const watch = await startWith([]);
    watch.emit('ADDED', thing('a', 6));
    watch.response.write('{"type":"ADD');
    await eventually(() => expect(informer.values()).to.deep.equal(['a6']));
    watch.response.destroy();
    expect((await fake.next()).query).to.include({ watch: 'true', resourceVersion: '6' });
  });

  it('gives up on a watch that outlasts its time in silence, and resumes on a new connection', async () => {
    const silent = await startWith([], { timing: { ...TIMING, watchSeconds: 1 } });
    const next = await fake.next();
    expect(next.query).to.include({ watch: 'true', resourceVersion: '5' });
    expect(next.request.socket === silent.request.socket).to.equal(false);
    expect(errors[0]).to.equal('the cluster gave no complete answer within 1000 ms');
  });

  const tooLarge = { code: 504, details: { causes: [{ reason: 'ResourceVersionTooLarge' }] } };
  for (const [cause, fault] of [
    ['a 410 event', (watch) => watch.emit('ERROR', { code: 410 })],
    ['a 410 answer', (watch) => watch.answer(410, {})],
    ['a revision that the server has not reached', (watch) => watch.emit('ERROR', tooLarge)],
    ['a line that is not JSON', (watch) => watch.response.write('nonsense\n')],
    ['an event of an unknown type', (watch) => watch.emit('RENAMED', thing('a', 6))],
    ['an object with no name', (watch) => watch.emit('ADDED', thing('', 6))],
  ]) {
    it(`lists again after ${cause}, and tells only the differences`, async () => {
      const watch = await startWith([thing('same', 1), thing('changed', 2), thing('gone', 3)]);
      changes.length = 0;
      fault(watch);
      const list = await fake.next();
      expect(list.query).to.deep.equal({ limit: '500' });
      list.answer(200, page(9, [thing('same', 1), thing('changed', 7), thing('new', 8)]));
      expect((await fake.next()).query.resourceVersion).to.equal('9');
      expect(changes).to.deep.equal([
        ['changed2', 'changed7'],
        ['gone3', undefined],
        [undefined, 'new8'],
      ]);
    });
  }

  it('keeps its objects while lists fail or are not lists', async () => {
    (await startWith([thing('a', 1)])).answer(410, {});
    (await fake.next()).answer(403, { message: 'no' });
    (await fake.next()).answer(200, { metadata: { resourceVersion: '9' } });
    await fake.next();
    expect(errors.slice(1)).to.deep.equal(['the cluster answered 403: no', 'the answer to a list has no items']);
    expect(informer.values()).to.deep.equal(['a1']);
  });

  it('takes a list that says it is one, and has no items, as empty', async () => {
    (await startWith([thing('a', 1)])).answer(410, {});
    (await fake.next()).answer(200, { kind: 'ThingList', metadata: { resourceVersion: '9' } });
    await eventually(() => expect(informer.values()).to.deep.equal([]));
  });

  it('keeps the previous value of an object that does not parse, and goes on', async () => {
    const watch = await startWith([thing('a', 1)]);
    watch.emit('MODIFIED', thing('a', 6, 42));
    watch.emit('ADDED', thing('b', 7));
    await eventually(() => expect(informer.values()).to.deep.equal(['a1', 'b7']));
    expect(errors).to.deep.equal(['cannot use n/a: value is not a string']);
  });

  it('tells the remaining changes when a handler throws', async () => {
    const onChange = ({ after }) => expect.fail(after);
    await startWith([thing('a', 1), thing('b', 2)], { onChange });
    expect(errors).to.deep.equal(['a1', 'b2']);
  });

  it('backs off from a server that ends each watch at once', async () => {
    const backoff = { firstDelayMs: 60_000, factor: 1, maxDelayMs: 60_000 };
    (await startWith([], { timing: { ...TIMING, backoff } })).response.end();
    fake.handle = (call) => call.answer(200, {});
    for (let trip = 0; trip < 10; trip++) await fake.client.send({ method: 'GET', path: '/other', timeoutMs: 20_000 });
    expect(fake.calls.filter((call) => call.query.watch)).to.have.length(1);
  });

  it('hangs up when closed, and reports no error', async () => {
    const watch = await startWith([]);
    informer.close();
    await eventually(() => expect(watch.request.socket.destroyed).to.equal(true));
    expect(errors).to.deep.equal([]);
  });
});
