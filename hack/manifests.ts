// Usage: manifests.ts update|verify [ARTIFACTS_DIR]
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { acquireProgram } from '../src/testing/programs/acquire.js';
import { programs } from '../src/testing/programs/catalog.js';

const HEADER = '# Rendered from artifacts/chart by hack/update-manifests. Do not edit.\n';
/** A variant's input, and the only file in its folder that is not rendered. */
const VALUES = 'values.yaml';

/** What the folder should hold, by file name: a file for each template, and the kustomization. */
function render(helm: string, chart: string, folder: string): Map<string, string> {
  const values = existsSync(join(folder, VALUES)) ? ['--values', join(folder, VALUES)] : [];
  const output = execFileSync(helm, ['template', 'pizza-apiserver', chart, ...values], { encoding: 'utf8' });
  const files = new Map<string, string>();
  for (const document of output.split(/^---\n# Source: /m).slice(1)) {
    const [source = '', ...lines] = document.trimEnd().split('\n');
    const name = basename(source);
    files.set(name, `${files.get(name) ?? HEADER}---\n${lines.join('\n')}\n`);
  }
  const resources = [...files.keys()].sort().map((name) => `  - ${name}\n`);
  const kustomization = `apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources:\n`;
  return files.set('kustomization.yaml', HEADER + kustomization + resources.join(''));
}

/** The files that differ from what is wanted. One with no `text` should not exist. */
function staleFiles(folder: string, wanted: Map<string, string>): { file: string; text: string | undefined }[] {
  const present = existsSync(folder) ? readdirSync(folder).filter((name) => name !== VALUES) : [];
  return [...new Set([...wanted.keys(), ...present])]
    .map((name) => ({ file: join(folder, name), text: wanted.get(name) }))
    .filter(({ file, text }) => !existsSync(file) || readFileSync(file, 'utf8') !== text);
}

const [mode, artifacts = 'artifacts'] = process.argv.slice(2);
const helm = await acquireProgram(programs.helm, { progress: console.error });
const variants = readdirSync(join(artifacts, 'variants')).map((name) => join(artifacts, 'variants', name));

for (const folder of [join(artifacts, 'deployment'), ...variants]) {
  for (const { file, text } of staleFiles(folder, render(helm, join(artifacts, 'chart'), folder))) {
    if (mode === 'verify') {
      console.error(`${file} is stale; run hack/update-manifests`);
      process.exitCode = 1;
    } else if (text === undefined) {
      rmSync(file);
    } else {
      mkdirSync(folder, { recursive: true });
      writeFileSync(file, text);
    }
  }
}
