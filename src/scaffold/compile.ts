import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import type TS from 'typescript';
import { ts, WarmCompiler } from '../codegen/compiler.js';

interface CompileOptions {
  /** Leaves out the tests, and keeps whatever else `dist` holds. */
  readonly onlyServer?: boolean;
  readonly typecheck?: boolean;
}

/** Compiles the project in the working directory into `dist`, by its tsconfig.json. A second time is much faster. */
export class ProjectCompiler {
  readonly #compiler = new WarmCompiler();
  /** What the last compilation read, apart from packages. */
  inputs: readonly string[] = [];

  /** After an error, `dist` is as it was. */
  compile({ onlyServer = false, typecheck = true }: CompileOptions = {}): void {
    const layout = { rootDir: resolve(), outDir: resolve('dist'), noEmit: false, noCheck: !typecheck };
    const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic: (error: TS.Diagnostic) => throwIfAny([error]) };
    const config = ts.getParsedCommandLineOfConfigFile(resolve('tsconfig.json'), layout, host);
    if (config === undefined) throw new Error('cannot read tsconfig.json');
    throwIfAny(ts.getConfigFileParsingDiagnostics(config));

    const roots = config.fileNames.filter((path) => !onlyServer || path.startsWith(resolve('src') + sep));
    const program = this.#compiler.createProgram(roots, config.options);
    const own = program
      .getSourceFiles()
      .filter((file) => !program.isSourceFileFromExternalLibrary(file) && !program.isSourceFileDefaultLibrary(file));
    this.inputs = own.map(({ fileName }) => fileName);
    throwIfAny(program.getSyntacticDiagnostics());
    if (typecheck) throwIfAny(ts.getPreEmitDiagnostics(program));

    const outputs = new Map<string, string>();
    throwIfAny(program.emit(undefined, (path, text) => outputs.set(resolve(path), text)).diagnostics);
    for (const [path, text] of outputs) writeIfChanged(path, text);
    if (onlyServer) return;
    // Or the test of a deleted file would still run.
    for (const entry of readdirSync(layout.outDir, { recursive: true, withFileTypes: true })) {
      const path = join(entry.parentPath, entry.name);
      if (entry.isFile() && !outputs.has(path)) rmSync(path);
    }
  }
}

export const holds = (path: string, text: string): boolean => existsSync(path) && readFileSync(path, 'utf8') === text;

export function writeIfChanged(path: string, text: string): void {
  if (holds(path, text)) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

function throwIfAny(errors: readonly TS.Diagnostic[]): void {
  if (errors.length === 0) return;
  throw new Error(
    `the project does not compile:\n${ts.formatDiagnostics(errors, ts.createCompilerHost({})).trimEnd()}`,
  );
}
