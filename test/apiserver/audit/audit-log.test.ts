import { mkdir, mkdtemp, readdir, readFile, rm, stat, truncate, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { openAuditor } from '../../../src/apiserver/audit/open-auditor.js';
import { DEFAULT_OPTIONS } from '../../../src/apiserver/server/options.js';
import { silentLogger } from '../../../src/machinery/logger.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';

const MEGABYTE = 1024 * 1024;

describe('the audit log', () => {
  let dir, logs, path, policyFile, lost, logged;
  const note = (_fields, message) => logged.push(message);
  const log = { ...silentLogger, warn: note, error: note };
  beforeEach(async () => {
    dir = await mkdtemp(join(tmpdir(), 'audit-'));
    [logs, path, policyFile] = [join(dir, 'logs'), join(dir, 'logs/audit.log'), join(dir, 'policy.yaml')];
    [lost, logged] = [0, []];
    await mkdir(logs);
    await writeFile(policyFile, '{apiVersion: audit.k8s.io/v1, kind: Policy, rules: [{level: Metadata}]}');
  });
  afterEach(() => rm(dir, { recursive: true }));

  const limits = { auditLogMaxsize: 1, auditLogMaxbackup: 0, auditLogMaxage: 0 };
  const open = (options = {}) =>
    openAuditor(
      { ...DEFAULT_OPTIONS, auditPolicyFile: policyFile, auditLogPath: path, ...limits, ...options },
      { kinds: [], log, onEvent: () => undefined, onError: () => lost++ },
    );
  const large = (id) => ({ level: 'Metadata', id, padding: 'x'.repeat(0.4 * MEGABYTE) });
  async function idsByFile() {
    const files = (await readdir(logs)).sort();
    const texts = await Promise.all(files.map((file) => readFile(join(logs, file), 'utf8')));
    return texts.map((text) => text.match(/.+/g).map((line) => JSON.parse(line).id));
  }
  async function recordSeven(options) {
    const auditor = await open(options);
    for (let id = 1; id <= 7; id++) auditor.record(large(id));
    await auditor.close();
  }

  it('rotates between events, in order, to files that only its owner can read', async () => {
    await recordSeven();
    expect(await idsByFile()).to.eql([[1, 2], [3, 4], [5, 6], [7]]);
    for (const file of await readdir(logs)) expect((await stat(join(logs, file))).mode & 0o777).to.equal(0o600);
  });

  it('writes U+FFFD where a text was cut through a surrogate pair', async () => {
    const auditor = await open();
    auditor.record({ level: 'Metadata', id: '🍕'.slice(0, 1) });
    await auditor.close();
    expect(await idsByFile()).to.eql([['\ufffd']]);
  });

  it('is never rotated with a size of 0', async () => {
    await writeFile(path, '');
    await truncate(path, 200 * MEGABYTE);
    await recordSeven({ auditLogMaxsize: 0 });
    expect(await readdir(logs)).to.eql(['audit.log']);
  });

  it('keeps the newest backups', async () => {
    await recordSeven({ auditLogMaxbackup: 1 });
    expect(await idsByFile()).to.eql([[5, 6], [7]]);
  });

  it('removes its own old backups, and no other file', async () => {
    const kept = ['audit-2999-01-01T00-00-00.000.log', 'audit-notes.log', 'other-2001-01-01T00-00-00.000.log'];
    for (const file of [...kept, 'audit-2001-01-01T00-00-00.000.log']) await writeFile(join(logs, file), '');
    await (await open({ auditLogMaxage: 30 })).close();
    expect(await readdir(logs)).to.have.members([...kept, 'audit.log']);
  });

  it('starts a new line after a torn one', async () => {
    await writeFile(path, '{"lev');
    const auditor = await open();
    auditor.record({ level: 'Metadata' });
    await auditor.close();
    expect(await readFile(path, 'utf8')).to.equal('{"lev\n{"level":"Metadata"}\n');
  });

  it('keeps what a failing disk refuses, logs that once, and writes it later', async () => {
    const auditor = await open();
    for (const id of [1, 2]) auditor.record(large(id));
    await eventually(async () => expect(await idsByFile()).to.eql([[1, 2]]));
    await rm(logs, { recursive: true });
    await writeFile(logs, 'not a folder');
    for (const id of [3, 4]) auditor.record(large(id));
    await eventually(() => expect(logged).to.eql(['cannot write the audit log']));
    await rm(logs);
    auditor.record(large(5));
    await auditor.close();
    expect([await idsByFile(), lost]).to.eql([[[3, 4], [5]], 0]);
    expect(logged).to.eql(['cannot write the audit log', 'writing audit events again']);
  });

  it('loses nothing of a burst of large events', async () => {
    const auditor = await open({ auditLogMaxsize: 100 });
    for (let id = 0; id < 100; id++) auditor.record(large(id));
    await auditor.close();
    expect([(await idsByFile()).flat().length, lost]).to.eql([100, 0]);
  });

  it('names the flag that is wrong or missing', async () => {
    const failure = (options) => open(options).catch(({ message }) => message);
    expect(await failure({ auditPolicyFile: undefined })).to.match(/^--audit-log-path needs --audit-policy-file/);
    expect(await failure({ auditLogPath: undefined })).to.match(/^--audit-policy-file needs --audit-log-path/);
    expect(await failure({ auditLogPath: logs })).to.match(/^cannot use --audit-log-path .*EISDIR/);
    await writeFile(policyFile, 'rules: [');
    expect(await failure()).to.match(
      /^cannot use --audit-policy-file .*: invalid YAML: line 1: unexpected end of the stream within a flow collection$/,
    );
  });
});
