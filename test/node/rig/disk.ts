import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inCheckout } from '../../../hack/checkout.js';
import { acquireProgram } from '../../../src/testing/programs/acquire.js';
import { cacheDir, publish } from '../../../src/testing/programs/cache.js';
import { programs } from '../../../src/testing/programs/catalog.js';
import { runOrThrow } from '../../../src/testing/programs/child.js';
import { progress } from '../../e2e/support/programs.js';

/** The release that the upgrade starts from. */
const EARLIER = { commit: 'ad408bd', tag: '0.1.0' };
const BASE_IMAGE = 'localhost/node-base';
export const PAUSE_IMAGE = 'localhost/pause:latest';
const DISK_SIZE = '24G';
const PACKAGES =
  'linux-image-cloud-amd64,initramfs-tools,udev,kmod,mount,containerd,runc,containernetworking-plugins,iptables,iproute2';

/** All but this checkout's image is kept here between runs. Delete it to start afresh. */
const CACHE = join(cacheDir(process.env), 'real-node');
export const EARLIER_CHECKOUT = join(CACHE, EARLIER.commit);

const run = (...command) => runOrThrow(command, { env: process.env });
const shell = (script, ...args) => run('bash', '-euo', 'pipefail', '-c', script, 'bash', ...args);
const buildah = (...args) => run('buildah', `--root=${CACHE}/images`, `--runroot=${CACHE}/run`, ...args);
const debian = (dir, ...flags) => run('mmdebstrap', '--quiet', '--mode=root', ...flags, 'bookworm', dir);

async function cached(name, fill) {
  const entry = join(CACHE, name);
  if (!existsSync(entry)) {
    progress(`Making ${name}`);
    await publish(entry, fill);
  }
  return realpathSync(entry);
}

/** Writes the node's `disk`, `kernel` and `initrd` into `dir`. Its containerd has this checkout's image and the earlier release's. */
export async function buildDisk(dir) {
  const [system, earlier] = await Promise.all([
    cached('system', makeSystem),
    cached(EARLIER.commit, makeEarlierImages),
  ]);
  progress('Building the image');
  const { version } = JSON.parse(readFileSync(inCheckout('package.json'), 'utf8'));
  const root = join(dir, 'root');
  await Promise.all([buildImage(inCheckout(), version, join(dir, 'own.tar')), run('cp', '-a', system, root)]);

  progress('Making the disk');
  await importImages(root, [join(earlier, 'pause.tar'), join(earlier, 'image.tar'), join(dir, 'own.tar')]);
  await run('install', '-m755', join(import.meta.dirname, 'init.sh'), join(root, 'init.sh'));
  await shell('cp "$1"/boot/vmlinuz-* "$2/kernel"; cp "$1"/boot/initrd.img-* "$2/initrd"', root, dir);
  await run('mke2fs', '-q', '-t', 'ext4', '-d', root, join(dir, 'disk'), DISK_SIZE);
  for (const name of ['root', 'own.tar']) rmSync(join(dir, name), { recursive: true });
}

async function makeSystem(dir) {
  await debian(dir, '--variant=apt', `--include=${PACKAGES}`);
  await run('install', '-m755', await acquireProgram(programs.kubelet, { progress }), join(dir, 'usr/local/bin'));
  await run('chmod', '755', dir);
}

async function makeEarlierImages(dir) {
  await makeBaseImages(dir);
  await shell('git -C "$1" archive "$2" | tar -x -C "$3"', inCheckout(), EARLIER.commit, dir);
  await buildImage(dir, EARLIER.tag, join(dir, 'image.tar'));
}

/** No registry is asked: Debian with conda-forge's Node stands for the Dockerfile's base, and a sleep for the pause image. */
async function makeBaseImages(dir) {
  const [base, pause] = [join(dir, 'base'), join(dir, 'pause')];
  const [node] = await Promise.all([
    acquireProgram(programs.imageNode, { progress }),
    debian(base, '--variant=essential'),
  ]);
  await shell(
    'cp -a "$1/bin" "$1/lib" "$2/usr/local"; find "$2/usr/local/lib" -name "*.a" -delete',
    dirname(dirname(node)),
    base,
  );
  mkdirSync(pause);
  await shell('cp "$(command -v busybox)" "$1"', pause);
  const images = [
    // That Node would look for OpenSSL's settings where it was installed.
    [BASE_IMAGE, base, '--env=PATH=/usr/local/bin:/usr/bin:/bin', '--env=OPENSSL_CONF=/dev/null'],
    [PAUSE_IMAGE, pause, '--entrypoint=["/busybox","sh","-c","trap exit TERM; /busybox sleep 999d & wait"]'],
  ];
  for (const [name, files, ...settings] of images) {
    const container = (await buildah('from', 'scratch')).trim();
    await buildah('add', container, files, '/');
    await buildah('config', ...settings, container);
    await buildah('commit', '--quiet', '--rm', container, name);
    rmSync(files, { recursive: true });
  }
  await buildah('push', '--quiet', PAUSE_IMAGE, `docker-archive:${dir}/pause.tar:${PAUSE_IMAGE}`);
}

/** By the checkout's own Dockerfile. Its npm gets this machine's registry, CAs and cache. */
async function buildImage(checkout, tag, archive) {
  const name = `docker.io/library/pizza-apiserver:${tag}`;
  const setting = async (key) => (await run('npm', 'config', 'get', key)).trim();
  const npmrc = join(CACHE, 'npmrc');
  writeFileSync(
    npmrc,
    `registry=${await setting('registry')}\ncafile=/etc/ssl/certs/ca-certificates.crt\nprefer-offline=true\n`,
  );
  const mounts = [`${npmrc}:/root/.npmrc`, `${await setting('cache')}:/root/.npm`, '/etc/ssl/certs:/etc/ssl/certs:ro'];
  const flags = [
    '--isolation=chroot',
    '--layers',
    '--pull-never',
    `--build-arg=NODE_IMAGE=${BASE_IMAGE}`,
    `--tag=${name}`,
  ];
  await buildah('build', '--quiet', ...flags, ...mounts.map((mount) => `--volume=${mount}`), checkout);
  await buildah('push', '--quiet', name, `docker-archive:${archive}:${name}`);
}

/** With the node's own containerd, but before it is emulated: that would take minutes. */
async function importImages(root, archives) {
  const script = `root=$1; shift
    mount --bind "$root" "$root"; mount -t proc proc "$root/proc"; mount --rbind /dev "$root/dev"; mount -t tmpfs tmpfs "$root/run"
    echo 'version = 2
      disabled_plugins = ["io.containerd.grpc.v1.cri"]' >"$root/run/import.toml"
    chroot "$root" containerd --config /run/import.toml --log-level error &
    until [ -S "$root/run/containerd/containerd.sock" ]; do kill -0 $!; sleep 0.1; done
    for archive; do chroot "$root" ctr -n k8s.io images import - <"$archive"; done
    kill $!; wait`;
  await run('unshare', '--mount', '--net', '--pid', '--fork', 'bash', '-eu', '-c', script, 'bash', root, ...archives);
}
