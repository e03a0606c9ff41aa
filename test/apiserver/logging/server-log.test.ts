import { Writable } from 'node:stream';
import { expect } from 'chai';
import { openServerLog } from '../../../src/apiserver/logging/server-log.js';

const MEGABYTE = 1024 * 1024;

function open({ verbosity = 0, keepRecent = false, write = (done) => done() } = {}) {
  const lines = [];
  const output = new Writable({
    write(line, _encoding, done) {
      lines.push(String(line));
      write(done);
    },
  });
  return { ...openServerLog({ verbosity, keepRecent }, output), lines, output };
}

describe("the server's log", () => {
  it('writes a JSON line for each entry, and debug entries from --v 2', () => {
    const [quiet, verbose] = [open({ verbosity: 1 }), open({ verbosity: 2 })];
    for (const { log } of [quiet, verbose]) log.debug({ path: 'a\nb', why: 'invalid bearer token' }, 'seen');
    expect(quiet.lines).to.eql([]);
    expect(verbose.lines).to.have.length(1);
    expect(JSON.parse(verbose.lines[0])).to.include({
      level: 'debug',
      path: 'a\nb',
      why: 'invalid bearer token',
      msg: 'seen',
    });
  });

  it("keeps an error's message, code and cause", () => {
    const { log, lines } = open();
    log.error({ err: Object.assign(new TypeError('outer', { cause: new Error('inner') }), { code: 'EIO' }) }, 'failed');
    expect(JSON.parse(lines[0]).err).to.nested.include({
      type: 'TypeError',
      message: 'outer',
      code: 'EIO',
      'cause.message': 'inner',
    });
  });

  const circular = { password: 's3cr3t' };
  circular.self = circular;
  const hidingPlaces = {
    'a field named for it': { user: { token: 's3cr3t', keyData: 's3cr3t', 'client-key-data': 's3cr3t' } },
    headers: { headers: { Authorization: 's3cr3t' }, raw: ['Authorization', 'Bearer s3cr3t', 'Basic s3cr3t'] },
    'a URL': { a: 'postgres://me:p@s3cr3t@db/x', b: new URL('https://me:s3cr3t@db'), c: '/x?access_token=s3cr3t' },
    "a URL's user name": { a: 'Get "https://s3cr3t@host/x"', b: 'https://s3cr3t:@host' },
    'a URL with an odd password': { a: 'postgres://me:s3cr3t s3cr3t@db/x', b: 'postgres://me:a/s3cr3t#@db' },
    'a URL that is cut short': { a: `${'x'.repeat(8170)} db://me:s3cr3t${'x'.repeat(99)}@db` },
    'a quoted setting': { why: `host=db password = 'a s3cr3t' user=me` },
    'quoted JSON': { why: JSON.stringify('{"token":"s3cr3t"}') },
    'a property of an error': { err: Object.assign(new Error('no'), { input: 's3cr3t' }) },
    "the message of an error's cause": { err: new Error('no', { cause: new Error('sent {"token":"s3cr3t"}') }) },
    'a web token': { why: 'refused eyJhbGc.s3cr3t.s3cr3t' },
    'a private key': { pem: '-----BEGIN EC PRIVATE KEY-----\ns3cr3t' },
    'an instance of a class': { request: Object.assign(new EventTarget(), { anything: 's3cr3t' }) },
    'a value that contains itself': circular,
  };
  for (const [place, fields] of Object.entries(hidingPlaces)) {
    it(`hides a credential in ${place}`, () => {
      const { log, lines } = open();
      log.warn(fields, 'failed');
      expect(lines[0]).to.include('"msg":"failed"').and.not.include('s3cr3t');
    });
  }

  it('hides a credential in the message', () => {
    const { log, lines } = open();
    log.warn({}, 'cannot reach postgres://me:s3cr3t@db/x');
    expect(JSON.parse(lines[0]).msg).to.equal('cannot reach postgres://me:[redacted]@db/x');
  });

  it('does not take a port for a password', () => {
    const { log, lines } = open();
    const why = 'Post "https://hook.svc:443/x": refused ann@example.com';
    log.warn({ why }, 'failed');
    expect(JSON.parse(lines[0]).why).to.equal(why);
  });

  function flood(log) {
    for (let index = 0; index < 700; index++) log.info({ index, text: 'x'.repeat(8000) }, 'filler');
  }

  it('holds 4 MiB for a stalled reader, and later says that it dropped the rest', async () => {
    let resume;
    const { log, lines, output } = open({ write: (done) => (resume ? done() : (resume = done)) });
    flood(log);
    expect(output.writableLength).to.be.within(4 * MEGABYTE, 4 * MEGABYTE + 9000);
    await new Promise((resolve) => {
      output.once('drain', resolve);
      resume();
    });
    expect(JSON.parse(lines.at(-1)).lines).to.equal(700 - (lines.length - 1));
  });

  it('keeps the newest 1 MiB for /logs, even with its output broken', () => {
    const { log, recent } = open({ keepRecent: true, write: (done) => done(new Error('EPIPE')) });
    flood(log);
    let text;
    recent({ send: (_code, _headers, body) => (text = body) });
    expect(text.length).to.be.within(MEGABYTE - 9000, MEGABYTE);
    expect(JSON.parse(text.trimEnd().split('\n').at(-1)).index).to.equal(699);
  });
});
