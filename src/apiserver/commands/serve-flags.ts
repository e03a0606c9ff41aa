import { Option } from 'commander';
import { integerBetween, ipAddress, refusedBecause } from './flag-values.js';

/** The names and forms are upstream's wherever upstream has the flag. */
export const serveFlags = (): Option[] => [
  new Option('--secure-port <port>', 'the port to serve HTTPS on; 0 takes any free one')
    .argParser(integerBetween(0, 65_535))
    .default(8443),
  new Option('--bind-address <ip>', 'the address to listen on').argParser(ipAddress).default('0.0.0.0'),
  new Option('--cert-dir <dir>', 'where a self-signed certificate is kept, if none is given').default(
    'apiserver.local.config/certificates',
  ),
  new Option('--tls-cert-file <file>', 'the serving certificate, followed by its intermediates'),
  new Option('--tls-private-key-file <file>', "the serving certificate's key"),
  new Option('--storage <url>', 'where objects are kept: level:DIR or memory:').default(
    'level:apiserver.local.config/data',
  ),
  new Option('--kubeconfig <file>', "how to reach the cluster; by default, as the pod's service account"),
  new Option('--authentication-kubeconfig <file>', 'the cluster that authenticates callers; by default, --kubeconfig'),
  new Option('--authorization-kubeconfig <file>', 'the cluster that authorizes callers; by default, --kubeconfig'),
  new Option('-v, --v <level>', 'how much to log; 2 and above adds debugging detail')
    .argParser(integerBetween(0, 10))
    .default(0),
  new Option('--etcd-servers <urls>')
    .argParser(refusedBecause('This server does not use etcd. Choose its store with --storage.'))
    .hideHelp(),
];
