import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inCheckout } from './checkout.js';
import { progress, runScript } from './script.js';

/** Together 1,000. A fault takes longer on PostgreSQL, where three servers must each commit after it. */
const FAULT_COUNTS = { level: 750, PostgreSQL: 250 };
const STORES = Object.keys(FAULT_COUNTS);

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

const TOTALS = {
  Faults: ({ faults }) => sum(Object.values(faults)),
  Operations: ({ operations }) => operations,
  'Acknowledged writes': ({ acknowledged }) => sum(Object.values(acknowledged)),
  '  transactions': ({ transactions }) => transactions,
  '  of large objects': ({ largeWrites }) => largeWrites,
  '  undone by a snapshot': ({ undone }) => undone,
  '  lost': ({ lost }) => lost,
  'Writes of unknown outcome': ({ unknown }) => unknown,
  '  that took effect': ({ unknownButCommitted }) => unknownButCommitted,
  'Watch events': ({ watchEvents }) => watchEvents,
  'Watches resumed': ({ watches }) => watches.resumed,
  'Watches that got 410': ({ watches }) => watches.expired,
  Violations: ({ violations }) => violations,
};

function printSummary(reports) {
  const line = (label, cells) => console.log(label.padEnd(28) + cells.map((cell) => cell.padStart(12)).join(''));
  function row(label, figureIn) {
    const figures = reports.map(figureIn);
    line(
      label,
      [...figures, sum(figures)].map((figure) => figure.toLocaleString('en')),
    );
  }
  line('', [...reports.map(({ store }) => store), 'All']);
  const kinds = new Set(reports.flatMap(({ faults }) => Object.keys(faults)).sort());
  for (const kind of kinds) row(kind, ({ faults }) => faults[kind] ?? 0);
  console.log();
  for (const [label, figureIn] of Object.entries(TOTALS)) row(label, figureIn);
}

/** A run that broke off has no figures. */
async function runOn(store, settings) {
  const dir = await mkdtemp(join(tmpdir(), 'faults-report-'));
  const env = { ...process.env, ...settings, FAULTS_REPORT: join(dir, 'figures.json') };
  const flags = ['--fail-zero', '--forbid-pending', '--fgrep', store];
  const mocha = [inCheckout('node_modules/mocha/bin/mocha.js'), ...flags, 'test/faults/faults.test.ts'];
  const [code] = await once(spawn(process.execPath, mocha, { cwd: inCheckout(), env, stdio: 'inherit' }), 'exit');
  const figures = await readFile(env.FAULTS_REPORT, 'utf8').then(JSON.parse, () => undefined);
  await rm(dir, { recursive: true });
  return { passed: code === 0, report: figures && { store, ...figures } };
}

await runScript(async () => {
  const stores = process.argv.length > 2 ? process.argv.slice(2) : STORES;
  const { FAULTS_COUNT, FAULTS_MINUTES } = process.env;
  const FAULTS_SEED = process.env.FAULTS_SEED || String(randomInt(2 ** 31));
  const areNumbers = [FAULTS_COUNT, FAULTS_MINUTES].every((setting) => !setting || /^[1-9]\d*$/.test(setting));
  if (!stores.every((store) => STORES.includes(store)) || !areNumbers) {
    throw new Error(
      `usage: [FAULTS_SEED=N] [FAULTS_COUNT=N] [FAULTS_MINUTES=N] npm run faults -- [${STORES.join('|')}]`,
    );
  }
  progress(`Injecting faults with FAULTS_SEED=${FAULTS_SEED}`);

  const runs = await Promise.all(
    stores.map((store) => runOn(store, { FAULTS_SEED, FAULTS_COUNT: FAULTS_COUNT || String(FAULT_COUNTS[store]) })),
  );
  const reports = runs.flatMap(({ report }) => report ?? []);
  if (reports.length > 0) printSummary(reports);
  process.exitCode = runs.every(({ passed }) => passed) ? 0 : 1;
});
