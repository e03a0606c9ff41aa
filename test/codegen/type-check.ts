import ts from 'typescript';

/** What the strictest of projects would be told about the files in a folder that these ones lead to. */
export function typeErrorsIn(folder, roots) {
  const program = ts.createProgram(roots, {
    strict: true,
    noUncheckedIndexedAccess: true,
    noUnusedLocals: true,
    noUnusedParameters: true,
    verbatimModuleSyntax: true,
    module: ts.ModuleKind.NodeNext,
    lib: ['lib.es2023.d.ts'],
    types: [],
  });
  const files = program.getSourceFiles().filter(({ fileName }) => fileName.startsWith(folder));
  if (files.length <= roots.length) throw new Error(`nothing in ${folder} was reached`);
  return files
    .flatMap((file) => program.getSemanticDiagnostics(file))
    .map(({ file, messageText }) => `${file.fileName}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`);
}
