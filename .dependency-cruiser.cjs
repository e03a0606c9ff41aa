/** What each part of the library may import, besides itself and the machinery. */
const LIBRARY = {
  machinery: [],
  storage: [],
  registry: ['storage'],
  admission: ['storage', 'registry', 'cluster'],
  cluster: [],
  endpoints: ['storage', 'registry', 'admission'],
  auth: ['cluster', 'endpoints'],
  server: ['storage', 'registry', 'admission', 'cluster', 'auth', 'endpoints'],
  commands: ['storage', 'registry', 'admission', 'cluster', 'auth', 'endpoints', 'server'],
};

/** The image holds none of these. */
const TOOLS = '^src/(codegen|scaffold|testing)/';

const rule = (name, from, to) => ({ name, severity: 'error', from, to });
const parts = (names) => `^src/apiserver/(${names.join('|')})/`;

module.exports = {
  forbidden: [
    rule('no-cycles', {}, { circular: true }),
    rule('resolvable', {}, { couldNotResolve: true }),
    ...Object.entries(LIBRARY).map(([name, below]) =>
      rule(
        `${name}-imports-downwards`,
        { path: parts([name]) },
        { path: '^src/apiserver/', pathNot: parts([name, 'machinery', ...below]) },
      ),
    ),
    rule('every-part-has-a-rule', {}, { path: '^src/apiserver/[^/]+/', pathNot: parts(Object.keys(LIBRARY)) }),
    rule(
      'machinery-is-pure',
      { path: parts(['machinery']) },
      { path: '^(node:)?(fs|net|tls|dns|dgram|http|https|http2|child_process)(/|$)|^src/client/' },
    ),
    rule(
      'client-imports-only-machinery',
      { path: '^src/client/' },
      { path: '^src/', pathNot: ['^src/client/', parts(['machinery'])] },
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
          '^src/client/index\\.ts$',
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
