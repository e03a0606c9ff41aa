import { copyFileSync, existsSync, mkdirSync, mkdtempSync, chmodSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inCheckout } from '../../../../hack/checkout.js';
import { Child } from '../../../../src/testing/programs/child.js';
import { progress } from '../../support/programs.js';

/** Only root can really become the pod's user. Anyone else takes on its number in a user namespace. */
export const IS_ROOT = process.getuid() === 0;

const UNSHARE = ['unshare', ...(IS_ROOT ? [] : ['--map-root-user']), '--mount', '--propagation=private'];
const ENTRY_POINT = ['node', '/app/dist/main.js'];
const PATH = '/node:/usr/sbin:/usr/bin:/sbin:/bin';

/** Stands in for the image: this machine's programs, and the build. */
const IMAGE = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib64', '/dev', '/proc'].filter(existsSync).map((dir) => [dir, dir]),
  ...['dist', 'node_modules'].map((dir) => [inCheckout(dir), `/app/${dir}`]),
  [dirname(process.execPath), '/node'],
].map(([source, path]) => ({ source, path }));

// Takes triples of mode, source and target up to `--`, and then the command.
const MOUNT_AND_RUN = `set -e
while [ "$1" != -- ]; do
  mount --rbind "$2" "$3"
  if [ "$1" = ro ]; then mount -o remount,bind,ro "$3"; fi
  shift 3
done
shift
exec "$@"`;

/** Call it in a `describe` that runs containers. Where that cannot be done the suite is skipped, or in CI fails. */
export function useMountNamespaces() {
  before('try a private mount namespace', async function () {
    const { code, stderr } = await new Child([...UNSHARE, 'true']).ended;
    if (code === 0) return;
    const why = `a private mount namespace is needed (Linux, as root or with user namespaces): ${stderr.trim()}`;
    if (process.env.CI) throw new Error(why);
    progress(`Skipped: ${why}`);
    this.skip();
  });
}

/**
 * Runs a container's command under a root folder of its own in `dir`, with each of `mounts` at its path. The mounts
 * exist for that process alone. It shares this machine's network.
 */
export function runContainer(dir, { command = ENTRY_POINT, args, env, mounts, security }) {
  const root = mkdtempSync(join(dir, 'root-'));
  chmodSync(root, 0o755);
  const binds = [...IMAGE, ...mounts];
  for (const path of ['/etc', ...binds.map(({ path }) => path)]) mkdirSync(join(root, path), { recursive: true });
  writeFileSync(join(root, 'etc/hosts'), '127.0.0.1 localhost\n');
  copyFileSync(inCheckout('package.json'), join(root, 'app/package.json'));

  const triples = [{ source: root, path: '/', readOnly: security.readOnlyRootFilesystem }, ...binds].flatMap(
    ({ source, path, readOnly }) => [readOnly ? 'ro' : 'rw', source, join(root, path)],
  );
  const program = [...enter(root, security), ...command, ...args];
  return new Child([...UNSHARE, 'sh', '-c', MOUNT_AND_RUN, 'mount', ...triples, '--', ...program], {
    env: { PATH, ...env },
  });
}

function enter(root, { runAsUser, runAsGroup, fsGroup, capabilities: { drop = [], add = [] } = {} }) {
  const changeRoot = ['unshare', `--root=${root}`, '--wd=/app'];
  if (!IS_ROOT) return [...changeRoot, `--map-user=${runAsUser}`, `--map-group=${runAsGroup}`];
  const bounds = [...drop.map((name) => `-${name}`), ...add.map((name) => `+${name}`)].join().toLowerCase();
  const identity = [`--reuid=${runAsUser}`, `--regid=${runAsGroup}`, `--groups=${fsGroup ?? runAsGroup}`];
  return [...changeRoot, 'setpriv', ...identity, `--bounding-set=${bounds}`];
}
