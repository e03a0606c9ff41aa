import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { inCheckout } from './checkout.js';

const DIST = inCheckout('dist');
const CACHE = inCheckout('node_modules/.cache');
const STAMP = join(CACHE, 'build-stamp');

/** Makes dist match src, unless it already does. Types are not checked: `npm run typecheck` does that. */
export async function compile(progress) {
  const inputs = digest([inCheckout('tsconfig.json'), inCheckout('package-lock.json'), ...filesIn(inCheckout('src'))]);
  const stamp = () => inputs + digest(filesIn(DIST));
  if (contentOf(STAMP) === stamp()) return;

  progress('Building');
  const outputs = await emit();
  // A server may be starting from dist at this moment, so no file that belongs there is ever missing or half written.
  for (const [file, text] of outputs) if (contentOf(file) !== text) replace(file, text);
  for (const file of filesIn(DIST)) if (!outputs.has(file)) fs.rmSync(file, { force: true });
  replace(STAMP, stamp());
}

async function emit() {
  const { default: ts } = await import('typescript');
  function check(errors) {
    if (errors.length > 0)
      throw new Error(`the build failed:\n${ts.formatDiagnostics(errors, ts.createCompilerHost({}))}`);
  }
  const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic: (error) => check([error]) };
  const config = ts.getParsedCommandLineOfConfigFile(inCheckout('tsconfig.json'), { noCheck: true }, host);
  const program = ts.createProgram(config.fileNames, config.options);
  check([...config.errors, ...program.getSyntacticDiagnostics()]);

  const outputs = new Map();
  check(program.emit(undefined, (file, text) => outputs.set(resolve(file), text)).diagnostics);
  return outputs;
}

function replace(file, text) {
  const draft = join(CACHE, `build-draft-${process.pid}`);
  for (const dir of [CACHE, dirname(file)]) fs.mkdirSync(dir, { recursive: true });
  fs.writeFileSync(draft, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  fs.renameSync(draft, file);
}

function filesIn(dir) {
  if (!fs.existsSync(dir)) return [];
  const entries = fs.readdirSync(dir, { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
}

const contentOf = (file) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : undefined);

function digest(files) {
  return files.reduce((hash, file) => hash.update(`${file}\0${contentOf(file)}\0`), createHash('sha256')).digest('hex');
}
