/** How to recognise a program, and where to get it. */
export interface Program {
  readonly name: string;
  readonly versionArgs: readonly string[];
  /** The oldest and the newest `major.minor` that will do. A bare major stands for all of its minors. */
  readonly versions: { readonly from: string; readonly through: string };
  /** A match spec on conda-forge, if it is there. */
  readonly condaPackage?: string;
  readonly archive?: Archive;
  /** Where a person can get it. */
  readonly homepage: string;
}

/** A `.tar.gz` from a program's makers. */
export interface Archive {
  readonly name: string;
  /** The folder in the archive that holds the programs. */
  readonly binDir: string;
  /** By Node's names for the platform and the processor, as in `linux-x64`. */
  readonly files: Readonly<Record<string, { readonly url: string; readonly sha512: string }>>;
}

const ENVTEST = 'envtest-v1.34.1';
const envtestFile = (platform: string, sha512: string) => ({
  url: `https://github.com/kubernetes-sigs/controller-tools/releases/download/${ENVTEST}/${ENVTEST}-${platform}.tar.gz`,
  sha512,
});

// The sums are those of envtest-releases.yaml in kubernetes-sigs/controller-tools.
const envtest: Archive = {
  name: ENVTEST,
  binDir: 'controller-tools/envtest',
  files: {
    'darwin-x64': envtestFile(
      'darwin-amd64',
      'd9e0464dc1708c36ab41147b5e364c8b8e201eafc14c299dcbe58ebeaa82c651b8e834647167a951ded8c6d08c616aadbae1673a54743f9c8fa15a278c78c0c0',
    ),
    'darwin-arm64': envtestFile(
      'darwin-arm64',
      '43d7c10b74100d20044df7c73be03e26f8243a9cb7c1d3035e581ee7bb0c7ffcaf759b9e182186b5bb2f47d1608835414ca443181a02d9ecb6c9cf04b43e3809',
    ),
    'linux-x64': envtestFile(
      'linux-amd64',
      'c5e7c237ae18a8c65d0df1214b864ecd19aa9ff4f1383dbd477c202546d778c0f74efe15750ec38f57d8de26ba17cd62f404446cdd3c975399a5d4589de35cdd',
    ),
    'linux-arm64': envtestFile(
      'linux-arm64',
      'bf13d2456183e66d084e28e1c9eed6a408fb77a06d8d1fd0461a7d9bc0c90b63d29ea67870b28f80d1f992acb026007d6f43987753c859c81d6a78bc1ca2c903',
    ),
  },
};

const kubernetesServer = {
  versionArgs: ['--version'],
  versions: { from: '1.34', through: '1.34' },
  condaPackage: 'kubernetes-server=1.34.3',
  homepage: 'https://kubernetes.io/releases/download/',
};

export const programs = {
  etcd: {
    name: 'etcd',
    versionArgs: ['--version'],
    versions: { from: '3.4', through: '3' },
    condaPackage: 'etcd=3',
    archive: envtest,
    homepage: 'https://etcd.io/docs/',
  },
  kubeApiserver: { ...kubernetesServer, name: 'kube-apiserver', archive: envtest },
  kubeControllerManager: { ...kubernetesServer, name: 'kube-controller-manager' },
  kubeScheduler: { ...kubernetesServer, name: 'kube-scheduler' },
  kubelet: { ...kubernetesServer, name: 'kubelet' },
  kubectl: {
    name: 'kubectl',
    versionArgs: ['version', '--client'],
    // Kubernetes supports a kubectl within one minor version of the server.
    versions: { from: '1.33', through: '1.35' },
    condaPackage: 'kubernetes-client=1.34.3',
    archive: envtest,
    homepage: 'https://kubernetes.io/docs/tasks/tools/',
  },
  helm: {
    name: 'helm',
    versionArgs: ['version', '--short'],
    versions: { from: '4.0', through: '4' },
    condaPackage: 'kubernetes-helm=4',
    homepage: 'https://helm.sh/docs/intro/install/',
  },
  postgres: {
    name: 'postgres',
    versionArgs: ['--version'],
    versions: { from: '14', through: '18' },
    condaPackage: 'postgresql=17',
    homepage: 'https://www.postgresql.org/download/',
  },
  pgbouncer: {
    name: 'pgbouncer',
    versionArgs: ['--version'],
    versions: { from: '1.16', through: '1' },
    homepage: 'https://www.pgbouncer.org/install.html',
  },
  imageNode: {
    name: 'node',
    versionArgs: ['--version'],
    versions: { from: '24', through: '24' },
    condaPackage: 'nodejs=24',
    homepage: 'https://nodejs.org/en/download',
  },
  protoc: {
    name: 'protoc',
    versionArgs: ['--version'],
    versions: { from: '3.12', through: '99' },
    condaPackage: 'libprotobuf=7',
    homepage: 'https://protobuf.dev/installation/',
  },
  promtool: {
    name: 'promtool',
    versionArgs: ['--version'],
    versions: { from: '2.30', through: '3' },
    homepage: 'https://prometheus.io/download/',
  },
  minio: {
    name: 'minio',
    versionArgs: ['--version'],
    // Its releases are dated. This is the version of Go that it prints.
    versions: { from: '1.20', through: '1' },
    condaPackage: 'minio-server',
    homepage: 'https://github.com/minio/minio',
  },
  actionlint: {
    name: 'actionlint',
    versionArgs: ['--version'],
    versions: { from: '1.7', through: '1' },
    condaPackage: 'actionlint=1',
    homepage: 'https://github.com/rhysd/actionlint',
  },
} as const satisfies Record<string, Program>;
