import { compileNode } from './compiler/compile-node.js';
import { UnsupportedError } from './errors.js';
import { conversions } from './library/conversions.js';
import { formats } from './library/formats.js';
import { lists } from './library/lists.js';
import { network } from './library/network.js';
import { operators } from './library/operators.js';
import { optionals } from './library/optionals.js';
import type { Library, Overload } from './library/overload.js';
import { protobuf } from './library/protobuf.js';
import { quantities } from './library/quantity.js';
import { regex } from './library/regex.js';
import { semver } from './library/semver.js';
import { strings } from './library/strings.js';
import { times } from './library/time.js';
import { urls } from './library/url.js';
import type { Meter } from './meter.js';
import { parse } from './syntax/parse.js';
import type { Value } from './values/value.js';

/** Throws a CelError or a CostLimitError where Kubernetes fails too, and otherwise an UnsupportedError. */
export type Program = (variables: Readonly<Record<string, Value>>, meter: Meter) => Value;

export interface EnvironmentOptions {
  /** A name may have dots in it. */
  readonly variables: readonly string[];
  /** Besides those of Kubernetes' base environment. */
  readonly libraries?: readonly Library[];
}

export interface Environment {
  /** Throws an UnsupportedError for bad syntax or an unknown name. Types are not checked until the program runs. */
  readonly compile: (source: string) => Program;
}

export function createEnvironment(options: EnvironmentOptions): Environment {
  const language = [operators, conversions, times, optionals, protobuf];
  const kubernetes = [strings, regex, lists, urls, quantities, network, formats, semver];
  const libraries = [...language, ...kubernetes, ...(options.libraries ?? [])];
  const functions = new Map<string, Overload[]>();
  for (const overload of libraries.flatMap((library) => library.overloads ?? [])) {
    functions.set(overload.name, [...(functions.get(overload.name) ?? []), overload]);
  }
  const scope = { variables: new Set(options.variables), functions, libraries, locals: [], compile: compileNode };
  return {
    compile(source) {
      const { run } = withinEngineLimits(() => compileNode(parse(source), scope));
      return (variables, meter) => withinEngineLimits(() => meter.measure(() => run({ meter, variables, locals: [] })));
    },
  };
}

/** The stack, a string and a bigint each have a greatest size. */
function withinEngineLimits<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof RangeError ? new UnsupportedError(error.message) : error;
  }
}
