import { createRequire } from 'node:module';
import type TypeScript from 'typescript';

const MAJOR_VERSION = '6';
const ADVICE = `run "npm install --save-dev typescript@${MAJOR_VERSION}" in the project`;

/**
 * The compiler of the project in the working directory, or else that of this checkout. The package does not depend on
 * one, even as an optional peer, since npm would then install it with every server.
 */
export const ts = loadCompiler();

/** Makes programs that share the parsed files of the one before, wherever their text and the options are the same. */
export class WarmCompiler {
  #last: TypeScript.Program | undefined;

  createProgram(
    files: readonly string[],
    options: TypeScript.CompilerOptions,
    host = ts.createCompilerHost(options),
  ): TypeScript.Program {
    const isAlike = JSON.stringify(this.#last?.getCompilerOptions()) === JSON.stringify(options);
    const last = isAlike ? this.#last : undefined;
    const getSourceFile: typeof host.getSourceFile = (path, ...rest) => {
      const parsed = last?.getSourceFile(path);
      return parsed && parsed.text === host.readFile(path) ? parsed : host.getSourceFile(path, ...rest);
    };
    return (this.#last = ts.createProgram(files, options, { ...host, getSourceFile }));
  }
}

function loadCompiler(): typeof TypeScript {
  const require = createRequire(import.meta.url);
  let path: string;
  try {
    path = require.resolve('typescript', { paths: [process.cwd(), import.meta.dirname] });
  } catch (cause) {
    throw new Error(`the generator needs typescript, which is not installed: ${ADVICE}`, { cause });
  }
  // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- its version is checked next
  const compiler = require(path) as typeof TypeScript;
  if (compiler.version.startsWith(`${MAJOR_VERSION}.`)) return compiler;
  throw new Error(`the generator needs typescript ${MAJOR_VERSION}, and found ${compiler.version}: ${ADVICE}`);
}
