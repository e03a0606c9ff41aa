import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { kubeconfigFor } from '../../../src/apiserver/cluster/kubeconfig-text.js';
import { Child, runOrThrow } from '../../../src/testing/programs/child.js';
import { PAUSE_IMAGE } from './disk.js';

/** The network namespace's end of the link. It is also the first address of the Services, and so kube-apiserver's. */
export const HOST_ADDRESS = '10.96.0.1';
export const SERVICE_RANGE = '10.96.0.0/24';
const [NODE_ADDRESS, LINK_ADDRESS, POD_RANGE] = ['10.97.0.2', '10.97.0.1', '10.98.0.0/24'];
const TAP = 'node0';

const KUBELET = {
  apiVersion: 'kubelet.config.k8s.io/v1beta1',
  kind: 'KubeletConfiguration',
  cgroupDriver: 'cgroupfs',
  containerRuntimeEndpoint: 'unix:///run/containerd/containerd.sock',
  resolvConf: '',
  authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
  authorization: { mode: 'AlwaysAllow' },
  makeIPTablesUtilChains: false,
};
const CONTAINERD = `version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "${PAUSE_IMAGE}"
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "/usr/lib/cni"
conf_dir = "/etc/node/cni"
`;
const CNI = {
  cniVersion: '0.4.0',
  name: 'pods',
  plugins: [
    {
      type: 'ptp',
      ipam: { type: 'host-local', dataDir: '/run/cni', subnet: POD_RANGE, routes: [{ dst: '0.0.0.0/0' }] },
    },
  ],
};

/** Links this process's network namespace to the machines. It refuses one that has any other link. */
export async function setUpNetwork() {
  const links = JSON.parse(await runOrThrow(['ip', '-json', 'link'], {}));
  if (links.some(({ link_type }) => link_type === 'ether')) throw new Error('run this with "npm run test:node"');
  const commands = [
    'link set lo up',
    `tuntap add ${TAP} mode tap`,
    `address add ${LINK_ADDRESS}/24 dev ${TAP}`,
    `address add ${HOST_ADDRESS}/32 dev lo`,
    `link set ${TAP} up`,
    `route add ${POD_RANGE} via ${NODE_ADDRESS}`,
  ];
  await runOrThrow(['ip', '-batch', '-'], { input: commands.join('\n') });
}

/** An emulated machine with a kubelet, containerd and runc. One runs at a time. */
export class Machine {
  name;
  #built;
  #dir;
  #qemu;

  /** `built` is the folder that `buildDisk` filled, and the machine gets a copy of that disk in `dir`. */
  static async create(name, { built, dir, plane }) {
    const machine = Object.assign(new Machine(built, dir), { name });
    const files = {
      settings: `NAME=${name} ADDRESS=${NODE_ADDRESS} GATEWAY=${LINK_ADDRESS}\n`,
      kubeconfig: kubeconfigFor({ url: `https://${HOST_ADDRESS}`, ca: plane.authorities.serving.cert }, plane.admin),
      'kubelet.json': JSON.stringify(KUBELET),
      'containerd.toml': CONTAINERD,
      'cni/pods.conflist': JSON.stringify(CNI),
    };
    mkdirSync(join(dir, 'files/cni'), { recursive: true });
    for (const [path, text] of Object.entries(files)) writeFileSync(join(dir, 'files', path), text);
    await runOrThrow(['tar', '-cf', join(dir, 'files.tar'), '-C', join(dir, 'files'), '.'], {});
    await runOrThrow(['cp', '--sparse=always', join(built, 'disk'), dir], {});
    return machine;
  }

  constructor(built, dir) {
    [this.#built, this.#dir] = [built, dir];
  }

  get consoleFile() {
    return join(this.#dir, 'console.log');
  }

  powerOn() {
    // A later processor's instructions for checksums and ciphers take longer to emulate than plain code does.
    // prettier-ignore
    this.#qemu = new Child([
      'qemu-system-x86_64', '-accel', 'tcg,thread=multi', '-cpu', 'Nehalem', '-smp', '2', '-m', '4096',
      '-nodefaults', '-display', 'none', '-serial', `file:${this.consoleFile}`,
      '-kernel', join(this.#built, 'kernel'), '-initrd', join(this.#built, 'initrd'),
      '-append', 'root=/dev/vda init=/init.sh console=ttyS0 net.ifnames=0 mitigations=off quiet',
      '-drive', `file=${join(this.#dir, 'disk')},format=raw,if=virtio,cache=unsafe`,
      '-drive', `file=${join(this.#dir, 'files.tar')},format=raw,if=virtio,readonly=on`,
      '-nic', `tap,ifname=${TAP},script=no,downscript=no,model=virtio-net-pci`,
      '-device', 'virtio-rng-pci',
    ]);
  }

  /** What the machine's kernel has not written to its disk is lost. */
  async cutPower() {
    await this.#qemu?.stop('SIGKILL');
  }
}
