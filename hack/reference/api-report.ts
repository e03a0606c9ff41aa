import { readFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import ts from 'typescript';

const printer = ts.createPrinter({ removeComments: true });

/** The statement at the top of one of this package's files, if that is what declares the symbol. */
function statementOf(declaration) {
  const statement = ts.isVariableDeclaration(declaration) ? declaration.parent.parent : declaration;
  // Kubernetes' own types are its promise, and would fill the page.
  const isOurs = /^dist\/(?!core\/generated\/)/.test(relative('.', statement.getSourceFile().fileName));
  return isOurs && statement.parent && ts.isSourceFile(statement.parent) ? [statement] : [];
}

/** A class that a program cannot import as a value is only a type to it, and its constructor is no promise. */
const asType = (node) =>
  ts.factory.createClassDeclaration(
    undefined,
    node.name,
    node.typeParameters,
    node.heritageClauses,
    node.members.filter((member) => !ts.isConstructorDeclaration(member)),
  );

const isTypeOnly = (symbol) => symbol.declarations.some(ts.isTypeOnlyImportOrExportDeclaration);
const areaOf = (statement) => relative('dist', statement.getSourceFile().fileName).split('/')[0];

/** From the built declarations. Throws if an export has no doc comment. */
export function apiReport() {
  const { name, exports } = JSON.parse(readFileSync('package.json', 'utf8'));
  const entries = Object.entries(exports).map(([path, file]) => [
    name + path.slice(1),
    resolve(file.replace(/js$/, 'd.ts')),
  ]);
  const program = ts.createProgram(
    entries.map(([, file]) => file),
    { module: ts.ModuleKind.NodeNext, types: [] },
  );
  const checker = program.getTypeChecker();
  const original = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
  const statementsOf = (symbol) => original(symbol).declarations?.flatMap(statementOf) ?? [];

  const exported = entries.map(([specifier, file]) => ({
    specifier,
    symbols: checker
      .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)))
      .sort((a, b) => (a.name < b.name ? -1 : 1)),
  }));
  const all = exported.flatMap(({ symbols }) => symbols);
  // What is generated gets its comment where it is exported.
  const undocumented = all.filter(
    (symbol) =>
      original(symbol).getDocumentationComment(checker).length === 0 && !symbol.declarations[0].parent.parent?.jsDoc,
  );
  if (undocumented.length > 0) {
    throw new Error(`these exports have no doc comment: ${undocumented.map((symbol) => symbol.name).join(', ')}`);
  }

  // A change to a type that an export only mentions can break a program just as well.
  const direct = new Set(all.flatMap(statementsOf));
  const values = new Set(all.filter((symbol) => !isTypeOnly(symbol)).flatMap(statementsOf));
  const promised = (statement) =>
    ts.isClassDeclaration(statement) && !values.has(statement) ? asType(statement) : statement;
  const reached = new Set(direct);
  function visit(node) {
    const symbol = ts.isIdentifier(node) && checker.getSymbolAtLocation(node);
    if (symbol) for (const statement of statementsOf(symbol)) reached.add(statement);
    ts.forEachChild(node, visit);
  }
  for (const statement of reached) visit(promised(statement));

  const textOf = (statement) =>
    printer
      .printNode(ts.EmitHint.Unspecified, promised(statement), statement.getSourceFile())
      .replace(/^export /, '')
      .replace(/^class /, 'interface ');
  const block = (statements) => `\`\`\`text\n${statements.map(textOf).join('\n')}\n\`\`\``;
  const mentioned = [...reached]
    .filter((statement) => !direct.has(statement))
    .sort((a, b) => (textOf(a) < textOf(b) ? -1 : 1));

  return [
    '# API report',
    'All that the package exports, and so promises to keep. Each has a doc comment, which your editor shows.',
    ...exported.flatMap(({ specifier, symbols }) => [`## ${specifier}`, block(symbols.flatMap(statementsOf))]),
    '## Types that these mention',
    'Their shapes are promised, but not their names.',
    ...[...new Set(mentioned.map(areaOf))]
      .sort()
      .flatMap((area) => [`### In ${area}`, block(mentioned.filter((statement) => areaOf(statement) === area))]),
  ];
}
