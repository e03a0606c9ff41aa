// The Common Expression Language, with Kubernetes' libraries. Import it with `import()`, when there is an expression.
export { describeType } from './checker/problem.js';
export { createEnvironment, type Environment, type Program } from './environment.js';
export { CelError, CostLimitError, fail, UnsupportedError } from './errors.js';
export { func, method, type Library } from './library/overload.js';
export { textCost } from './library/strings.js';
export { Meter } from './meter.js';
export { BuiltMap, CelList, CelMap, LIST, listOf, MAP } from './values/collections.js';
export { equals } from './values/comparison.js';
export { RecordView, untypedView, type View } from './values/json-view.js';
export { toJson } from './values/to-json.js';
export {
  BOOL,
  CelType,
  DYN,
  INT,
  STRING,
  Struct,
  TIMESTAMP,
  typeOf,
  type Boxed,
  type Type,
  type Value,
} from './values/value.js';
export { checkRules } from './rules/check-rules.js';
export { escapeName } from './rules/field-names.js';
export { checkDefault, compileCreationRules, compileRules, type RuleValidator } from './rules/validate.js';
export { parse } from './syntax/parse.js';
export type { Node } from './syntax/tree.js';
