import { check, type Checked } from './checker/check.js';
import { estimateCost } from './checker/estimate.js';
import { literalProblems } from './checker/literal-problems.js';
import { describeProblem } from './checker/problem.js';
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
import type { Node } from './syntax/tree.js';
import { DYN, type Type, type Value } from './values/value.js';

/** Throws a CelError or a CostLimitError where Kubernetes fails too, and otherwise an UnsupportedError. */
export type Program = (variables: Readonly<Record<string, Value>>, meter: Meter) => Value;

export interface EnvironmentOptions {
  /** Those that `compile` knows. A name may have dots in it. */
  readonly variables?: readonly string[];
  /** Besides those of Kubernetes' base environment. */
  readonly libraries?: readonly Library[];
}

export interface Environment {
  /**
   * For an expression that kube-apiserver has accepted. Throws an UnsupportedError for bad syntax or an unknown name.
   * A wrong type shows only when the program runs.
   */
  readonly compile: (source: string) => Program;
  /** Throws an UnsupportedError, with every problem, for an expression that Kubernetes' type checker would refuse. */
  readonly check: (source: string, variables: ReadonlyMap<string, Type>) => TypedExpression;
}

export interface TypedExpression {
  readonly type: Type;
  /** The variables that it names. */
  readonly reads: ReadonlySet<string>;
  /** Throws an UnsupportedError for a constant that cannot be converted, or is not a regular expression. */
  readonly compile: () => Program;
  /** The most that Kubernetes reckons it can cost, when its variables have the sizes that this type allows. */
  readonly maxCost: (sizes: Type) => number;
}

export function createEnvironment(options: EnvironmentOptions = {}): Environment {
  const language = [operators, conversions, times, optionals, protobuf];
  const kubernetes = [strings, regex, lists, urls, quantities, network, formats, semver];
  const libraries = [...language, ...kubernetes, ...(options.libraries ?? [])];
  const functions = new Map<string, Overload[]>();
  for (const overload of libraries.flatMap((library) => library.overloads ?? [])) {
    functions.set(overload.name, [...(functions.get(overload.name) ?? []), overload]);
  }
  const untyped = new Map(options.variables?.map((name) => [name, DYN]));
  const analyze = (source: string, variables: ReadonlyMap<string, Type>) =>
    withinEngineLimits(() => {
      const root = parse(source);
      return { root, checked: check(root, { libraries, functions, variables }) };
    });
  return {
    compile(source) {
      const { root, checked } = analyze(source, untyped);
      return programOf(root, checked, false);
    },
    check(source, variables) {
      const { root, checked } = analyze(source, variables);
      const problems =
        checked.problems.length > 0 ? checked.problems : withinEngineLimits(() => literalProblems(root, checked));
      if (problems.length > 0)
        throw new UnsupportedError(problems.map((each) => describeProblem(source, each)).join('\n'));
      return {
        type: checked.typeAt(root),
        reads: new Set([...checked.references.values()].flatMap((each) => (each.kind === 'variable' ? each.name : []))),
        compile: () => programOf(root, checked, true),
        maxCost: (sizes) => withinEngineLimits(() => estimateCost(root, checked, sizes)),
      };
    },
  };
}

function programOf(root: Node, checked: Checked, isStrict: boolean): Program {
  const { run } = withinEngineLimits(() =>
    compileNode(root, { checked, isStrict, localCount: 0, compile: compileNode }),
  );
  return (variables, meter) => withinEngineLimits(() => meter.measure(() => run({ meter, variables, locals: [] })));
}

/** The stack, a string and a bigint each have a greatest size. */
function withinEngineLimits<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof RangeError ? new UnsupportedError(error.message) : error;
  }
}
