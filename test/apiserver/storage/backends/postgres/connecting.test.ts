import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { expect } from 'chai';
import { openBackend } from '../../../../../src/apiserver/storage/backends/open-backend.js';
import { parseAddress } from '../../../../../src/apiserver/storage/backends/postgres/address.js';
import { commit, headOf } from '../../../../../src/testing/backend-contract/subject.js';
import { Authority } from '../../../../../src/testing/control-plane/authority.js';
import { eventually } from '../../../../../src/testing/control-plane/eventually.js';
import { postgres, startScratchPostgres } from '../../../../support/postgres.js';
import { failureOf } from '../../support/stores.js';
import { useDatabase, withParts } from './support.js';

describe('a PostgreSQL URL', () => {
  it('is percent-decoded, and comes before the environment', () => {
    const env = { PGPASSWORD: 'other', PGSSLMODE: 'require', PGPORT: '6000' };
    expect(parseAddress('postgres://an%40n:p%2F+@[::1]/my%20db?application_name=a+b', env)).to.deep.equal({
      host: '::1',
      port: '6000',
      dbname: 'my db',
      user: 'an@n',
      password: 'p/+',
      sslmode: 'require',
      application_name: 'a+b',
    });
  });

  for (const [url, message] of [
    ['postgres://ann:secret/x@db/data', 'is malformed'],
    ['postgres://ann:12?secret@db/data', 'is malformed'],
    ['postgres://ann:12#secret@db/data', 'is malformed'],
    ['postgres://ann:secret%@db/data', 'is malformed'],
    ['postgres://ann:secret@db/data?port=70000', 'is malformed'],
    ['postgres://ann:secret@db/data?ssl=true', 'has the unknown parameter "ssl"'],
    ['postgres://ann@db/data?password=abc&secret', 'is malformed'],
    ['postgres://ann:secret@one,two/data', 'names several hosts'],
    ['postgres:///data?password=secret', 'names no host'],
  ]) {
    it(`is refused without its password: ${url}`, async () => {
      const failure = await failureOf(Promise.resolve().then(() => parseAddress(url, {})));
      expect(inspect(failure)).to.include(`the PostgreSQL URL ${message}`).and.not.include('secret');
    });
  }
});

describe('connecting to PostgreSQL', function () {
  this.timeout(240_000);
  const here = useDatabase();
  let dir;
  before(async () => (dir = await mkdtemp(join(tmpdir(), 'connecting-'))));
  after(() => dir && rm(dir, { recursive: true }));
  const file = (name, content) => writeFile(join(dir, name), content).then(() => join(dir, name));

  it('reads the password file in place of the URL, anew for each connection', async () => {
    const passwordFile = await file('password', `${postgres.password}\n`);
    const backend = await here.backend(withParts(here.url, { password: 'stale' }), { passwordFile });
    await file('password', 'rotated');
    await here.query("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'apiserver'");
    await eventually(async () =>
      expect((await failureOf(backend.read(0))).message).to.include('authentication failed'),
    );
    await file('password', postgres.password);
    expect((await headOf(backend)).revision).to.equal(1);
  });

  it('takes the password from PGPASSWORD, and says when there is none', async () => {
    const url = withParts(here.url, { password: '' });
    const environment = process.env;
    try {
      process.env = {};
      expect((await failureOf(here.backend(url))).message).to.include('it asks for a password, and none was given');
      process.env = { PGPASSWORD: postgres.password };
      expect((await headOf(await here.backend(url))).revision).to.equal(1);
    } finally {
      process.env = environment;
    }
  });

  it('names a password file that is missing or empty, and never a wrong password', async () => {
    const failureWith = async (passwordFile) => (await failureOf(openBackend(here.url, { passwordFile }))).message;
    expect(await failureWith(join(dir, 'missing'))).to.match(/^cannot read the password file: ENOENT.*missing/);
    expect(await failureWith(await file('empty', '\n'))).to.equal(`the password file ${join(dir, 'empty')} is empty`);
    expect(inspect(await failureOf(openBackend(withParts(here.url, { password: 'secret' })))))
      .to.include('password authentication failed for user "apiserver"')
      .and.not.include('secret');
  });

  it('refuses a database without TLS under sslmode=require', async () => {
    expect((await failureOf(here.backend(`${here.url}?sslmode=require`))).message).to.include('does not support SSL');
  });

  // It leads to this machine, though it is not one of loopback's names.
  const ELSEWHERE = 'host=0.0.0.0';

  it('refuses a database on another host that has no TLS, unless the URL allows that', async () => {
    expect((await failureOf(here.backend(`${here.url}?${ELSEWHERE}`))).message).to.include(
      'does not support SSL connections; turn TLS on there, or put sslmode=disable in the URL',
    );
    for (const mode of ['disable', 'prefer']) {
      expect((await headOf(await here.backend(`${here.url}?${ELSEWHERE}&sslmode=${mode}`))).revision).to.equal(1);
    }
  });

  describe('that offers TLS for the name localhost', () => {
    let secure, url;
    before(async () => {
      const ca = await Authority.create('authority');
      const client = await ca.issue({ commonName: 'apiserver' });
      await file('ca', ca.cert);
      await file('stranger', (await Authority.create('stranger')).cert);
      await file('cert', client.cert);
      await file('key', client.key);
      const serving = await ca.issue({ commonName: 'database', hosts: ['localhost'] });
      secure = await startScratchPostgres({ tls: { ...serving, clientCa: ca.cert } });
      url = await secure.instance.createDatabase();
    });
    after(() => secure?.remove());
    const openWith = (query) => here.backend(`${url}?${query.replaceAll('DIR', encodeURIComponent(dir))}`);

    for (const [index, [query, ssl, client = null]] of [
      ['', true],
      [ELSEWHERE, true],
      ['sslmode=disable', false],
      ['sslmode=allow', false],
      ['sslmode=require', true],
      ['sslmode=verify-ca&sslrootcert=DIR/ca', true],
      ['sslmode=verify-full&sslrootcert=DIR/ca&host=localhost', true],
      ['sslmode=require&sslcert=DIR/cert&sslkey=DIR/key', true, '/CN=apiserver'],
    ].entries()) {
      it(`writes ${ssl ? 'with' : 'without'} TLS given "${query}"`, async () => {
        await commit(await openWith(`${query}&application_name=case${index}`), [['k/a', 'one']]);
        const sessions = await secure.instance.query(
          `SELECT ssl, client_dn FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = 'case${index}'`,
        );
        expect(sessions).to.deep.equal([{ ssl, client_dn: client }]);
      });
    }

    for (const [query, message] of [
      ['sslmode=verify-full&sslrootcert=DIR/ca', /does not match certificate's altnames/],
      ['sslmode=verify-ca&sslrootcert=DIR/stranger', /self-signed|unable to verify/],
      ['sslmode=require&sslrootcert=DIR/stranger', /self-signed|unable to verify/],
      ['sslrootcert=system&host=localhost', /self-signed|unable to verify/],
      ['sslmode=require&sslrootcert=system', /needs sslmode=verify-full/],
      ['sslmode=verify-full', /needs sslrootcert/],
      ['sslmode=no-verify', /unknown sslmode "no-verify"/],
    ]) {
      it(`is refused given "${query}"`, async () => {
        expect((await failureOf(openWith(query))).message).to.match(message);
      });
    }
  });
});
