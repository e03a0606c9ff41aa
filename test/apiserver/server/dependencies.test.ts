import { spawnSync } from 'node:child_process';
import { PassThrough } from 'node:stream';
import { expect } from 'chai';
import { Command } from 'commander';
import { inCheckout } from '../../../hack/checkout.js';
import { commandLine } from '../../../src/apiserver/commands/command-line.js';
import { addFlags } from '../../../src/apiserver/commands/own-flags.js';
import {
  booleanFlag,
  defineAdmissionPlugin,
  defineComputedResource,
  defineDependency,
  defineExternalResource,
  defineResource,
  durationFlag,
  fieldError,
  integerFlag,
  secretFlag,
  StatusError,
  stream,
  textFlag,
} from '../../../src/apiserver/index.js';
import { openServerLog } from '../../../src/apiserver/logging/server-log.js';
import { hidingSecrets, readFlags } from '../../../src/apiserver/server/flag-values.js';
import { ClusterClient, readKubeconfig } from '../../../src/client/index.js';
import { silentLogger } from '../../../src/machinery/logger.js';
import { eventually, startInProcessServer } from '../../../src/testing/index.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { libraryApi } from '../../fixtures/library-api.js';
import { AUTHORS, shelf, SHELVES } from '../../fixtures/library-objects.js';
import { failureOf } from '../storage/support/stores.js';

const token = secretFlag('--token', 'the key to the archive');
const SECRET = 'h"un/ter2';

describe("a definition's own flags", () => {
  const flags = [
    textFlag('--verbosity', 'a name that the server has an option of'),
    integerFlag('--seats', 'how many', 3),
    booleanFlag('--no-cache', 'go without'),
    durationFlag('--pause', 'how long', '1m'),
    secretFlag('--key', 'a key', 'fallback'),
  ];
  function parsed(...args) {
    const command = new Command('serve').exitOverride().configureOutput({ writeErr() {} });
    const given = addFlags(command, 'my-api', flags);
    command.parse(args, { from: 'user' });
    return flags.map(readFlags('my-api', flags, given()));
  }
  afterEach(() => {
    delete process.env.MY_API_SEATS;
    delete process.env.MY_API_KEY;
  });

  it('come typed from the arguments, else from the environment, else from their defaults', () => {
    expect(parsed('--verbosity=a')).to.deep.equal(['a', 3, false, 60_000, 'fallback']);
    Object.assign(process.env, { MY_API_SEATS: '5', MY_API_KEY: 'from a file\n' });
    expect(parsed('--verbosity=a', '--no-cache', '--pause=2s')).to.deep.equal(['a', 5, true, 2000, 'from a file']);
    expect(parsed('--verbosity=a', '--seats=7')[1]).to.equal(7);
    expect(parsed('--verbosity=a', '--pause=168h')[3]).to.equal(604_800_000);
  });

  it('are refused by name when missing or invalid', () => {
    const missing = '--verbosity must be given, or $MY_API_VERBOSITY set';
    expect(() => parsed()).to.throw(missing);
    expect(() => parsed('--verbosity=')).to.throw(missing);
    expect(() => parsed('--seats=1.5')).to.throw(
      "option '--seats <number>' argument '1.5' is invalid. It must be a whole number",
    );
  });

  it("keep a secret out of the help, of its parser's error and of the log", () => {
    const json = { ...token, default: 'fallback', parse: JSON.parse };
    const help = commandLine({ ...libraryApi, flags: [json] }).commands[0].helpInformation();
    expect(help).to.contain('LIBRARY_APISERVER_TOKEN').and.not.contain('fallback');
    const given = { '--token': SECRET };
    expect(() => readFlags('my-api', [json], given)).to.throw(/^--token is invalid; it takes the key to the archive$/);

    const output = new PassThrough();
    const { log } = openServerLog({ verbosity: 0, keepRecent: false, hide: hidingSecrets([token], given) }, output);
    log.error(
      { err: new Error(`bad ${JSON.stringify(SECRET)}`), url: `/${encodeURIComponent(SECRET)}` },
      `using ${SECRET}`,
    );
    const line = String(output.read());
    expect(line).not.to.contain('ter2');
    expect(JSON.parse(line)).to.include({ msg: 'using [redacted]', url: '/[redacted]' });
  });

  it('are safe from a crash, which goes through the log', () => {
    const script = `
      import { logCrashes } from ${JSON.stringify(inCheckout('src/apiserver/commands/stop-signal.ts'))};
      logCrashes({ error: (_fields, message) => console.error(message) });
      setInterval(() => Promise.reject(new Error('hunter2')));`;
    const args = ['--import=tsx', '--input-type=module', '--eval', script];
    const { status, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8', timeout: 60_000 });
    expect([status, stderr]).to.deep.equal([1, 'an error was not caught\n']);
  });
});

describe("a definition's dependencies", () => {
  const closers = [];
  afterEach(async () => {
    for (const close of closers.splice(0).reverse()) await close();
  });
  async function start(parts, options) {
    const server = await startInProcessServer(
      { ...libraryApi, admission: [], ...parts },
      { log: silentLogger, ...options },
    );
    closers.push(() => server.stop());
    return server;
  }
  const noting = (events, name, parts) =>
    defineDependency({
      name,
      start({ signal }) {
        signal.addEventListener('abort', () => events.push(`abort ${name}`));
        events.push(`start ${name}`);
        return name.toUpperCase();
      },
      stop: (value) => events.push(`stop ${value}`),
      ...parts,
    });

  it('start in order, and stop in reverse even if one fails to', async () => {
    const events = [];
    const a = noting(events, 'a');
    const b = noting(events, 'b', {
      start: ({ use }) => events.push(`b has ${use(a)}`),
      stop: () => Promise.reject(new Error('stuck')),
    });
    const server = await start({ dependencies: [a, b, noting(events, 'c')] });
    await server.stop();
    expect(events).to.deep.equal(['start a', 'b has A', 'start c', 'abort c', 'stop C', 'abort a', 'stop A']);
  });

  it('keep the server from starting if one cannot, and those before it are stopped', async () => {
    const events = [];
    const [a, c] = [noting(events, 'a'), noting(events, 'c')];
    const { message } = await failureOf(
      start({ dependencies: [a, noting(events, 'b', { start: ({ use }) => use(c) }), c] }),
    );
    expect(message).to.match(/^cannot start "b": "c" has not been started: list it/);
    expect(events).to.deep.equal(['start a', 'abort a', 'stop A']);
  });

  it('are not started without their flags, or under a name that is taken', async () => {
    const events = [];
    const dependencies = [noting(events, 'a'), noting(events, 'b', { flags: [token] })];
    const failures = [
      await failureOf(start({ dependencies })),
      await failureOf(start({ dependencies }, { flags: { '--tokn': 'x' } })),
      await failureOf(start({ dependencies: [noting(events, 'shutdown')] })),
    ];
    expect(failures.map(({ message }) => message)).to.deep.equal([
      '--token must be given, or $LIBRARY_APISERVER_TOKEN set: the key to the archive',
      "--tokn is not among the definition's flags",
      'a dependency cannot be named "shutdown": the name is taken',
    ]);
    expect(events).to.deep.equal([]);
  });

  it('decide readiness, for as long as they are asked', async () => {
    let isEarly = true;
    const [whileEarly, whenLate] = [() => isEarly, () => (isEarly ? Promise.reject(new Error('not yet')) : undefined)];
    const dependencies = [
      noting([], 'falls', { ready: whileEarly }),
      noting([], 'stays', { ready: whileEarly, staysReady: true }),
      noting([], 'rises', { ready: whenLate, staysReady: true }),
    ];
    const { client } = await start({ dependencies });
    const codes = () =>
      Promise.all(
        ['/falls', '/stays', '/rises', ''].map(async (path) => (await client.request(`/readyz${path}`)).status),
      );
    expect(await codes()).to.deep.equal([200, 200, 500, 500]);
    isEarly = false;
    await eventually(async () => expect(await codes()).to.deep.equal([500, 200, 200, 500]));
  });

  it('reach every kind of hook, with the flags and the cluster', async () => {
    const other = await start({});
    await other.client.requestOk(AUTHORS, { body: { metadata: { name: 'ann' }, spec: {} } });
    const standIn = await ClusterClient.open(await readKubeconfig(other.kubeconfig));
    closers.push(() => standIn.close());
    const authorIn = async (cluster) =>
      (await cluster.send({ method: 'GET', path: `${AUTHORS}/ann`, timeoutMs: 60_000 })).metadata.name;

    const archive = defineDependency({ name: 'archive', flags: [token], start: ({ cluster }) => authorIn(cluster) });
    const seen = {};
    const see = async (place, { use, flag, cluster }) =>
      void (seen[place] = [use(archive), flag(token), await authorIn(cluster)].join());
    const subresources = {
      log: stream({
        read: async function* (_, context) {
          yield String(await see('stream', context));
        },
      }),
    };
    const source = {
      get: (name, context) => see('source', context).then(() => shelf(name, {}, { namespace: 'east' })),
    };
    const strategy = {
      prepare: (_, context) => see('prepare', context),
      validate: (_, context) => see('validate', context).then(() => []),
    };
    const resources = [
      defineExternalResource(kinds.Shelf, source, { subresources }),
      defineComputedResource(
        kinds.Author,
        { create: (author, context) => see('answer', context).then(() => author) },
        strategy,
      ),
    ];
    const admission = [
      defineAdmissionPlugin(kinds.Author, { name: 'P', validate: (request) => see('plugin', request) }),
    ];
    const { client } = await start(
      { resources, admission, dependencies: [archive] },
      { flags: { '--token': 't' }, cluster: standIn },
    );
    await client.requestOk(AUTHORS, { body: { spec: {} } });
    await client.requestOk(`${SHELVES}/a/log`);
    const places = ['prepare', 'validate', 'plugin', 'answer', 'source', 'stream'];
    expect(seen).to.deep.equal(Object.fromEntries(places.map((place) => [place, 'ann,t,ann'])));
  });

  it('leave a hook with a clear error where there is no cluster, and a client with no secret', async () => {
    async function validate({ metadata: { name } }, { cluster, flag }) {
      if (name === 'asks') await cluster.send({ method: 'GET', path: '/version', timeoutMs: 60_000 });
      if (name === 'leaks') throw new Error(`cannot parse ${flag(token)}`);
      if (name === 'says') throw new StatusError({ code: 503, message: `no ${flag(token)}` });
      return [fieldError.forbidden('spec', 'found out later')];
    }
    const { client } = await start(
      { resources: [defineResource(kinds.Shelf, { validate })], flags: [token] },
      { flags: { '--token': SECRET } },
    );
    const outcome = (name) =>
      client.request(SHELVES, { body: shelf(name) }).then(({ status, body }) => `${status} ${body.message}`);
    expect(await outcome('asks')).to.match(
      /^503 this server has no cluster to ask: it runs with --standalone, or in a test/,
    );
    expect(await outcome('leaks')).to.equal('500 Internal error occurred: cannot parse [redacted]');
    expect(await outcome('says')).to.equal('503 no [redacted]');
    expect(await outcome('waits')).to.match(/^422 .*found out later/);
  });
});
