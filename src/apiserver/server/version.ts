import type { ApiDefinition } from './api-definition.js';

/** The release whose API machinery this library behaves like. Clients decide by it what they may ask for. */
const KUBERNETES = { major: '1', minor: '34' };

/** The body of `/version`. Some clients insist on every field, so those that mean nothing here are empty. */
export const versionInfo = ({ name, version }: ApiDefinition) => ({
  ...KUBERNETES,
  gitVersion: `v${KUBERNETES.major}.${KUBERNETES.minor}.0+${`${name}-${version}`.replace(/[^0-9A-Za-z.-]/g, '-')}`,
  gitCommit: '',
  gitTreeState: '',
  buildDate: '',
  goVersion: '',
  compiler: `node ${process.version}`,
  platform: `${process.platform}/${process.arch === 'x64' ? 'amd64' : process.arch}`,
});
