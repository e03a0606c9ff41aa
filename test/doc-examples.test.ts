import { expect } from 'chai';
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { inCheckout } from '../hack/checkout.js';
import { Child, runOrThrow } from '../src/testing/programs/child.js';
import { useScratchDirs } from './e2e/support/scratch.js';

/** The exports that an author meets first. */
const MAIN_EXPORTS = {
  'pizza-apiserver': [
    'defineAdmissionPlugin',
    'defineAuthenticationWebhook',
    'defineAuthorizationWebhook',
    'defineComputedResource',
    'defineDependency',
    'defineExternalResource',
    'defineMutatingWebhook',
    'defineResource',
    'defineValidatingWebhook',
    'fieldError',
    'runCommandLine',
    'StatusError',
    'stream',
  ],
  'pizza-apiserver/testing': [
    'backendContract',
    'eventually',
    'narrow',
    'roundtripFuzz',
    'runLocalCluster',
    'startControlPlane',
    'startInProcessCluster',
    'startInProcessServer',
    'startTwin',
  ],
  'pizza-apiserver/core': ['addQuantities', 'selectorToString'],
  'pizza-apiserver/scheduler': ['defineScheduler'],
  'pizza-apiserver/client': [
    'ApiError',
    'clientFor',
    'ClusterClient',
    'defineController',
    'EventRecorder',
    'Informer',
    'namespaced',
    'readKubeconfig',
    'runAsLeader',
    'runReconcileLoop',
    'WorkQueue',
  ],
};

/** The code of each `@example` in a file. */
function examplesIn(text) {
  const uncommented = text.replace(/^ *\*(?: |$)/gm, '');
  const examples = [...uncommented.matchAll(/^@example.*\n(?:```ts\n([^]*?)^```$)?/gm)].map(([, code]) => code);
  expect(examples, 'an @example starts with a ```ts block').not.to.include(undefined);
  return examples;
}

describe('the doc comments', function () {
  this.timeout(180_000);
  const scratchDir = useScratchDirs();

  describe('that an editor shows', () => {
    const exportsOf = {};

    before(() => {
      const { exports } = JSON.parse(readFileSync(inCheckout('package.json'), 'utf8'));
      const fileOf = (name) => inCheckout(exports[name.replace('pizza-apiserver', '.')].replace(/js$/, 'd.ts'));
      const names = Object.keys(MAIN_EXPORTS);
      const program = ts.createProgram(names.map(fileOf), { module: ts.ModuleKind.NodeNext, types: [] });
      const checker = program.getTypeChecker();
      for (const name of names) {
        const symbols = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(fileOf(name))));
        exportsOf[name] = symbols.map((symbol) => {
          const original = symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
          return {
            name: symbol.name,
            hasComment: original.getDocumentationComment(checker).length > 0,
            hasExample: original.getJsDocTags(checker).some((tag) => tag.name === 'example'),
          };
        });
      }
    });

    for (const [entry, main] of Object.entries(MAIN_EXPORTS)) {
      it(`describe every export of ${entry}, and give an example of the main ones`, () => {
        const namesOf = (test) => exportsOf[entry].filter(test).map(({ name }) => name);
        expect(namesOf(({ hasComment }) => !hasComment)).to.deep.equal([]);
        expect(namesOf(({ hasExample }) => hasExample)).to.include.members(main);
      });
    }
  });

  it('have examples that each compile as a file in src/ of a project with the kind Lamp', async () => {
    const project = scratchDir();
    cpSync(inCheckout('test/fixtures/project-0.1'), project, { recursive: true });
    mkdirSync(join(project, 'node_modules'));
    symlinkSync(inCheckout(), join(project, 'node_modules/pizza-apiserver'));
    symlinkSync(inCheckout('node_modules/@types'), join(project, 'node_modules/@types'));
    symlinkSync(inCheckout('node_modules/@kubernetes'), join(project, 'node_modules/@kubernetes'));
    cpSync(inCheckout('test/fixtures/client-types.ts'), join(project, 'src/client-types.ts'));
    await runOrThrow([process.execPath, inCheckout('dist/main.js'), 'generate'], { cwd: project });

    // A compiler error then names the file that the example came from.
    const sources = readdirSync(inCheckout('src'), { recursive: true }).filter((path) => path.endsWith('.ts'));
    const examples = sources.flatMap((path) =>
      examplesIn(readFileSync(inCheckout('src', path), 'utf8')).map((code, index) => ({
        file: `${path.replaceAll('/', '_')}.example-${index + 1}.ts`,
        code,
      })),
    );
    expect(examples.length).to.be.at.least(Object.values(MAIN_EXPORTS).flat().length);
    for (const { file, code } of examples) writeFileSync(join(project, 'src', file), code);

    const tsc = [process.execPath, inCheckout('node_modules/typescript/bin/tsc'), '--noEmit'];
    const { code, stdout } = await new Child(tsc, { cwd: project }).ended;
    expect(stdout).to.equal('');
    expect(code).to.equal(0);
  });
});
