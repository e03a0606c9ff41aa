/** What each part of the server may import, besides itself, the machinery and the client. */
const PARTS = {
  storage: [],
  cluster: [],
  config: [],
  registry: ['storage'],
  admission: ['registry', 'cluster', 'config'],
  endpoints: ['storage', 'registry', 'admission'],
  crd: ['config', 'storage', 'cluster', 'registry', 'admission'],
  move: ['storage', 'cluster', 'registry', 'endpoints'],
  auth: ['cluster', 'endpoints'],
  fairness: ['cluster', 'endpoints'],
  logging: ['endpoints'],
  audit: ['endpoints', 'logging'],
  metrics: ['storage', 'registry', 'admission', 'endpoints', 'fairness'],
  tracing: ['config', 'admission', 'endpoints'],
  certificates: ['cluster', 'endpoints'],
  webhooks: ['cluster', 'registry', 'certificates'],
  'store-identity': ['storage', 'cluster', 'registry', 'endpoints'],
};
PARTS.server = Object.keys(PARTS);
PARTS.commands = Object.keys(PARTS);

/** The image holds none of these. */
const TOOLS = '^src/(codegen|scaffold|testing)/';

/** Each backend's format is its own. What several share is in encoding.ts. */
const BACKENDS = '^src/apiserver/storage/backends/';

/** The evaluator, and the files that import it at once. A server with no expression loads none of them. */
const CEL = '^src/cel/|^src/apiserver/admission/cel/(declarations|environment|[a-z]+-library)\\.ts$';

/** The large tables. A server none of whose kinds holds a type of Kubernetes loads none of them. */
const CORE_SCHEMAS = '^src/core/(runtime|schemas|generated/definitions)\\.ts$';

const TRACER = '^src/apiserver/tracing/tracer\\.ts$';

const rule = (name, from, to) => ({ name, severity: 'error', from, to });
const parts = (names) => `^src/apiserver/(${names.join('|')})/`;

module.exports = {
  forbidden: [
    rule('no-cycles', {}, { circular: true }),
    rule('resolvable', {}, { couldNotResolve: true }),
    ...Object.entries(PARTS).map(([name, below]) =>
      rule(
        `${name}-imports-downwards`,
        { path: parts([name]) },
        { path: '^src/apiserver/', pathNot: parts([name, ...below]) },
      ),
    ),
    rule('every-part-has-a-rule', {}, { path: '^src/apiserver/[^/]+/', pathNot: parts(Object.keys(PARTS)) }),
    ...['level', 'postgres'].map((name) =>
      rule(
        `${name}-is-reached-through-open-backend`,
        { pathNot: [`${BACKENDS}${name}/`, `${BACKENDS}open-backend\\.ts$`] },
        { path: `${BACKENDS}${name}/` },
      ),
    ),
    rule(
      'machinery-is-pure',
      { path: '^src/machinery/' },
      { path: '^(node:)?(fs|net|tls|dns|dgram|http|https|http2|child_process)(/|$)|^src/(?!machinery/)' },
    ),
    rule(
      'cel-is-pure',
      { path: '^src/cel/' },
      { path: '^(node:)?(fs|net|tls|dns|dgram|http|https|http2|child_process)(/|$)|^src/(?!(cel|machinery)/)' },
    ),
    rule(
      'cel-is-loaded-on-first-use',
      { pathNot: [CEL, TOOLS] },
      { path: CEL, dependencyTypesNot: ['dynamic-import', 'type-only'] },
    ),
    rule('cel-is-reached-through-its-index', { pathNot: '^src/cel/' }, { path: '^src/cel/(?!index\\.ts$)' }),
    rule(
      'tracing-is-loaded-only-when-it-is-on',
      { pathNot: TRACER },
      { path: [TRACER, 'node_modules/@opentelemetry/'], dependencyTypesNot: ['dynamic-import', 'type-only'] },
    ),
    rule('core-imports-only-machinery', { path: '^src/core/' }, { path: '^src/', pathNot: '^src/(core|machinery)/' }),
    rule(
      'core-schemas-are-loaded-by-who-needs-them',
      { pathNot: [CORE_SCHEMAS, TOOLS, '/generated/'] },
      { path: CORE_SCHEMAS, dependencyTypesNot: ['dynamic-import', 'type-only'] },
    ),
    rule(
      'client-imports-only-machinery-and-core',
      { path: '^src/client/' },
      { path: '^src/', pathNot: '^src/(client|core|machinery)/' },
    ),
    rule(
      'scheduler-builds-on-the-client',
      { path: '^src/scheduler/' },
      { path: '^src/', pathNot: '^src/(client|core|machinery|scheduler)/' },
    ),
    rule('server-never-loads-tools', { pathNot: TOOLS }, { path: TOOLS, pathNot: '^src/scaffold/commands\\.ts$' }),
    rule('server-needs-no-compiler', { pathNot: TOOLS }, { path: 'node_modules/(typescript|prettier)/' }),
    rule(
      'library-knows-no-api',
      { pathNot: '^src/(restaurant/|examples/|main\\.ts$)' },
      { path: '^src/(restaurant/|examples/|main\\.ts$)' },
    ),
    rule(
      'apis-use-entry-points',
      { path: '^src/(restaurant/|examples/|main\\.ts$)' },
      {
        path: '^src/',
        pathNot: [
          '^src/(restaurant|examples)/',
          '^src/apiserver/(index|runtime)\\.ts$',
          '^src/(client|scheduler)/index\\.ts$',
          '^src/core/(index|runtime)\\.ts$',
          '^src/scaffold/commands\\.ts$',
        ],
      },
    ),
    rule(
      'package-needs-no-dev-dependency',
      {},
      { dependencyTypes: ['npm-dev', 'npm-no-pkg'], dependencyTypesNot: ['type-only'], pathNot: '/@types/' },
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    // An import of types counts as well.
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
