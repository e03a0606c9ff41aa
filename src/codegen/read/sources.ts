import { resolve, sep } from 'node:path';
import type TS from 'typescript';
import { ts, WarmCompiler } from '../compiler.js';
import type { Place, Report } from '../problems.js';

const OPTIONS: TS.CompilerOptions = {
  target: ts.ScriptTarget.ES2023,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  // Names are resolved but nothing is type-checked, so generated files may be absent or stale.
  noLib: true,
  types: [],
};

/** Where the library declares HubObject, JsonValue and the like, in its source or as published. */
const LIBRARY_TYPES = /\/machinery\/meta\/(types|scalars|condition)(\.d)?\.ts$/;

/** The library's `src` or `dist`. */
const LIBRARY_CODE = resolve(import.meta.dirname, '../..') + sep;

/** Most of each program is the library's files, which need parsing only once for all groups and all saves. */
const compiler = new WarmCompiler();

export function placeAt(file: TS.SourceFile, position: number): Place {
  return { file: file.fileName, line: file.getLineAndCharacterOfPosition(position).line + 1 };
}

export const placeOf = (node: TS.Node): Place => placeAt(node.getSourceFile(), node.getStart());

export const isFromLibrary = (node: TS.Node): boolean => LIBRARY_TYPES.test(node.getSourceFile().fileName);

/** The parsed files of one folder, and what their names refer to. */
export class Sources {
  readonly checker: TS.TypeChecker;
  readonly #program: TS.Program;

  constructor(files: readonly string[], report: Report) {
    const host = ts.createCompilerHost(OPTIONS, true);
    const resolutions = ts.createModuleResolutionCache(process.cwd(), (path) => path, OPTIONS);
    // Following the packages that the library itself imports would take seconds, and they hold no API types.
    host.resolveModuleNameLiterals = (names, importer) =>
      names.map(({ text }) =>
        text.startsWith('.') || !importer.startsWith(LIBRARY_CODE)
          ? ts.resolveModuleName(text, importer, OPTIONS, host, resolutions)
          : { resolvedModule: undefined },
      );
    this.#program = compiler.createProgram(files, OPTIONS, host);
    this.checker = this.#program.getTypeChecker();

    for (const file of files.flatMap((path) => this.file(path) ?? [])) {
      for (const { start, messageText } of this.#program.getSyntacticDiagnostics(file)) {
        report(placeAt(file, start), ts.flattenDiagnosticMessageText(messageText, ' '));
      }
    }
  }

  file(path: string): TS.SourceFile | undefined {
    return this.#program.getSourceFile(path);
  }

  /** By exported name, with re-exports followed. A file that does not exist exports nothing. */
  exportsOf(path: string): Map<string, TS.Symbol> {
    const file = this.file(path);
    const module = file && this.checker.getSymbolAtLocation(file);
    const symbols = module ? this.checker.getExportsOfModule(module) : [];
    return new Map(symbols.map((symbol) => [symbol.name, this.#original(symbol)]));
  }

  /** `export *` passes over what its own file declares. */
  namesExportedBy({ exportClause, moduleSpecifier, parent }: TS.ExportDeclaration): string[] {
    if (exportClause) return ts.isNamedExports(exportClause) ? exportClause.elements.map(({ name }) => name.text) : [];
    const module = moduleSpecifier && this.checker.getSymbolAtLocation(moduleSpecifier);
    const own = this.exportsOf(parent.getSourceFile().fileName);
    return (module ? this.checker.getExportsOfModule(module) : [])
      .filter((symbol) => own.get(symbol.name) === this.#original(symbol))
      .map(({ name }) => name);
  }

  /** What a type's name refers to: nothing, for a built-in such as Record. */
  declarationsOf(name: TS.Node): TS.Declaration[] {
    const symbol = this.checker.getSymbolAtLocation(name);
    return symbol ? typeDeclarations(this.#original(symbol)) : [];
  }

  #original(symbol: TS.Symbol): TS.Symbol {
    return symbol.flags & ts.SymbolFlags.Alias ? this.checker.getAliasedSymbol(symbol) : symbol;
  }
}

/** A constant may share its name with a type. */
export const typeDeclarations = ({ declarations = [] }: TS.Symbol): TS.Declaration[] =>
  declarations.filter(
    (declaration) => !ts.isVariableDeclaration(declaration) && !ts.isFunctionDeclaration(declaration),
  );
