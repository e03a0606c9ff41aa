import { expect } from 'chai';
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { generateApi } from '../../src/codegen/generate.js';
import { runGenerator } from '../../src/codegen/run.js';
import { client, lampApi, runtime, useScratchApis, writeFiles } from './scratch-api.js';

describe('running the generator', () => {
  const { create } = useScratchApis();

  function run(mode, ...folders) {
    const lines = [];
    const succeeded = runGenerator({
      mode,
      targets: folders.map((folder) => () => generateApi({ folder, runtime, client })),
      print: (line) =>
        lines.push(folders.reduce((text, folder) => text.replaceAll(`${relative('.', folder)}/`, ''), line)),
    });
    return { succeeded, lines };
  }

  function generatedFolder() {
    const folder = create(lampApi('a: string'));
    run('update', folder);
    return folder;
  }

  it('names stale, missing and orphaned files, which verify leaves and update mends', () => {
    const folder = generatedFolder();
    const index = readFileSync(join(folder, 'generated/index.ts'), 'utf8');
    writeFiles(folder, {
      'generated/index.ts': `<<<<<<< HEAD\n${index}not even TypeScript {`,
      'generated/v0/copy.ts': index,
    });
    rmSync(join(folder, 'generated/v1/copy.ts'));

    expect(run('verify', folder)).to.deep.equal({
      succeeded: false,
      lines: ['stale: generated/index.ts', 'missing: generated/v1/copy.ts', 'orphaned: generated/v0/copy.ts'],
    });
    expect(run('update', folder)).to.deep.equal({
      succeeded: true,
      lines: ['updated: generated/index.ts', 'created: generated/v1/copy.ts', 'removed: generated/v0/copy.ts'],
    });
    expect(run('verify', folder)).to.deep.equal({ succeeded: true, lines: [] });
    expect(existsSync(join(folder, 'generated/v0'))).to.equal(false);
  });

  it('notices a change to a comment in the types', () => {
    const folder = generatedFolder();
    writeFiles(folder, lampApi('/** New. */ a: string', 'a: string'));
    expect(run('verify', folder).lines).to.deep.equal([
      'stale: generated/hub/schemas.ts',
      'stale: generated/v1/schemas.ts',
      'stale: generated/crds.yaml',
    ]);
  });

  it('fails on a hand-written file among the generated ones, and does not delete it', () => {
    const folder = generatedFolder();
    writeFiles(folder, { 'generated/notes.ts': '// Mine.' });
    expect(run('update', folder)).to.deep.equal({
      succeeded: false,
      lines: ['not generated, so move it out of the generated folder: generated/notes.ts'],
    });
    expect(readFileSync(join(folder, 'generated/notes.ts'), 'utf8')).to.equal('// Mine.');
  });

  it('does not overwrite a hand-written file that has the name of a generated one', () => {
    const folder = generatedFolder();
    writeFiles(folder, { 'generated/index.ts': '// Mine.' });
    expect(run('update', folder)).to.deep.equal({
      succeeded: false,
      lines: ['not generated, so move it out of the generated folder: generated/index.ts'],
    });
    expect(readFileSync(join(folder, 'generated/index.ts'), 'utf8')).to.equal('// Mine.');
  });

  it('writes nothing for an API with a problem, and still runs the other targets', () => {
    const [bad, good] = [create(lampApi('a: Date', 'a: Time')), create(lampApi(''))];
    const { succeeded, lines } = run('update', bad, good);
    expect([succeeded, lines[0]]).to.deep.equal([false, 'hub/types.ts:2: unsupported type Date: use Time']);
    expect([bad, good].map((folder) => existsSync(join(folder, 'generated')))).to.deep.equal([false, true]);
  });

  it("imports the runtime by a package's name when told to", () => {
    const { folder, files } = generateApi({
      folder: create(lampApi('')),
      runtime: 'some-library/runtime',
      client: 'some-library/client',
    });
    expect(files.get(join(folder, 'v1/copy.ts'))).to.include("import * as runtime from 'some-library/runtime';");
    expect(files.get(join(folder, 'client.ts'))).to.include("import * as client from 'some-library/client';");
  });

  it('finds the committed code up to date, from any working directory', function () {
    this.timeout(180_000);
    const script = fileURLToPath(new URL('../../hack/verify-codegen', import.meta.url));
    const { status, stderr } = spawnSync(script, { cwd: tmpdir(), encoding: 'utf8' });
    expect({ status, stderr }).to.deep.equal({ status: 0, stderr: '' });
  });
});
