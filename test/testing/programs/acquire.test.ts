import { expect } from 'chai';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { acquireProgram, executablesNamed } from '../../../src/testing/programs/acquire.js';
import { PLATFORM } from '../../../src/testing/programs/installers.js';
import { useScratchDirs } from '../../e2e/support/scratch.js';

const widget = {
  name: 'widget',
  versionArgs: ['--version'],
  versions: { from: '1.9', through: '1.11' },
  condaPackage: 'widget=1.10',
  homepage: 'https://widget.example',
};

function writeScript(file, body) {
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.writeFileSync(file, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return file;
}

const writeWidget = (dir, version) => writeScript(join(dir, 'widget'), `echo 'Widget v${version}'`);
const versionOf = (file) => execFileSync(file, { encoding: 'utf8' }).trim();

describe('acquireProgram', () => {
  const scratchDir = useScratchDirs();
  let home, env, cache;
  let host, archive, answer, downloads;

  before(async () => {
    const dir = scratchDir();
    writeWidget(join(dir, 'pack/bin'), '1.10.1');
    archive = execFileSync('tar', ['-czf', '-', '-C', dir, 'pack']);
    host = createServer((_request, response) => answer(response, ++downloads)).listen(0, '127.0.0.1');
    await once(host, 'listening');
  });
  after(() => host.close().closeAllConnections());

  beforeEach(() => {
    home = scratchDir();
    // Neither the machine's programs nor its micromamba can be found from here.
    env = { PATH: `${home}/first:${home}/second`, XDG_CACHE_HOME: join(home, 'cache') };
    cache = join(home, 'cache/local-control-plane');
    downloads = 0;
    answer = (response) => response.end(archive);
  });

  function downloadable(sha512 = createHash('sha512').update(archive).digest('hex')) {
    const url = `http://127.0.0.1:${host.address().port}/widget.tar.gz`;
    return { ...widget, archive: { name: 'pack', binDir: 'pack/bin', files: { [PLATFORM]: { url, sha512 } } } };
  }

  const failureOf = (program) =>
    acquireProgram(program, { env }).then(
      () => expect.fail('it was found'),
      (error) => error.message,
    );

  /** A stand-in, whose fifth argument is the prefix. */
  function writeMicromamba() {
    const [mkdir, cp] = ['mkdir', 'cp'].map((tool) => executablesNamed(tool, process.env.PATH)[0]);
    const built = writeWidget(join(home, 'built'), '1.10.2');
    writeScript(
      join(home, 'first/micromamba'),
      `echo "$@" > "${home}/args"; ${mkdir} -p "$5/bin"; ${cp} "${built}" "$5/bin"`,
    );
  }

  it('prefers KUBEBUILDER_ASSETS to PATH', async () => {
    writeWidget(join(home, 'first'), '1.10.0');
    const file = writeWidget(join(home, 'assets'), '1.10.0');
    expect(await acquireProgram(widget, { env: { ...env, KUBEBUILDER_ASSETS: dirname(file) } })).to.equal(file);
  });

  for (const [version, dir] of [
    ['1.8.4-dispatcher', 'second'],
    ['1.9.0', 'first'],
    ['1.11.7', 'first'],
    ['1.12.0', 'second'],
    ['2.10.0', 'second'],
  ]) {
    it(`${dir === 'first' ? 'takes' : 'looks further along PATH than'} ${version} when it needs 1.9 to 1.11`, async () => {
      writeWidget(join(home, 'first'), version);
      writeWidget(join(home, 'second'), '1.10.0');
      expect(await acquireProgram(widget, { env })).to.equal(join(home, dir, 'widget'));
    });
  }

  it('installs with micromamba, from conda-forge only, rather than download', async () => {
    writeMicromamba();
    const lines = [];
    const file = await acquireProgram(downloadable(), { env, progress: (line) => lines.push(line) });
    expect(versionOf(file)).to.equal('Widget v1.10.2');
    expect(fs.readFileSync(join(home, 'args'), 'utf8')).to.match(/ --override-channels -c conda-forge widget=1.10\n$/);
    expect(lines[0]).to.equal('Installing widget=1.10 from conda-forge');
    expect(downloads).to.equal(0);
  });

  it('downloads when micromamba fails, and then uses the cache', async () => {
    writeScript(join(home, 'first/micromamba'), 'exit 1');
    const file = await acquireProgram(downloadable(), { env });
    expect(versionOf(file)).to.equal('Widget v1.10.1');
    expect(await acquireProgram(downloadable(), { env })).to.equal(file);
    expect(downloads).to.equal(1);
  });

  it('refuses an archive with the wrong checksum, and keeps none of it', async () => {
    expect(await failureOf(downloadable('00ff'))).to.match(/its SHA-512 sum is [0-9a-f]{128}, not the pinned 00ff/);
    expect(fs.readdirSync(cache)).to.eql([]);
  });

  it('keeps nothing of a download that is cut off, and succeeds the next time', async () => {
    answer = (response, count) => {
      response.setHeader('content-length', archive.length);
      if (count > 1) response.end(archive);
      else response.write(archive.subarray(0, 20), () => response.destroy());
    };
    expect(await failureOf(downloadable())).to.contain('could not be found or installed');
    expect(fs.readdirSync(cache)).to.eql([]);
    expect(versionOf(await acquireProgram(downloadable(), { env }))).to.equal('Widget v1.10.1');
  });

  it('keeps one copy when three install at once', async () => {
    const waiting = [];
    answer = (response) => waiting.push(response) === 3 && waiting.forEach((each) => each.end(archive));
    const files = await Promise.all([1, 2, 3].map(() => acquireProgram(downloadable(), { env })));
    expect(files.map(versionOf)).to.eql(['Widget v1.10.1', 'Widget v1.10.1', 'Widget v1.10.1']);
    expect(fs.readdirSync(cache, { withFileTypes: true }).filter((entry) => entry.isDirectory())).to.have.length(1);
  });

  it('never uses what a killed install left, and removes it once it is a day old', async () => {
    const [old, recent] = ['old', 'recent'].map((name) => join(cache, `pack-${PLATFORM}@${name}`));
    for (const dir of [old, recent]) writeWidget(join(dir, 'pack/bin'), '1.10.0');
    fs.utimesSync(old, 0, 0);
    expect(versionOf(await acquireProgram(downloadable(), { env }))).to.equal('Widget v1.10.1');
    expect([old, recent].map((dir) => fs.existsSync(dir))).to.eql([false, true]);
  });

  it('installs again when the cached program is damaged', async () => {
    fs.rmSync(await acquireProgram(downloadable(), { env }));
    expect(versionOf(await acquireProgram(downloadable(), { env }))).to.equal('Widget v1.10.1');
  });

  it('says what it tried and what to install', async () => {
    writeWidget(join(home, 'first'), '1.2.3');
    answer = (response) => response.writeHead(404).end();
    expect((await failureOf(downloadable())).split('\n')).to.eql([
      'widget 1.9 to 1.11 is needed, and could not be found or installed:',
      `  - ${home}/first/widget is version 1.2`,
      '  - widget=1.10 from conda-forge: micromamba is not on PATH',
      `  - http://127.0.0.1:${host.address().port}/widget.tar.gz: the server answered 404`,
      'Install it (https://widget.example) on PATH, or in a folder named by KUBEBUILDER_ASSETS.',
    ]);
  });
});
