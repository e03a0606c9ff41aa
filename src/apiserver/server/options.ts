/** How to run a server. Each field is a flag of `serve`. */
export interface ServerOptions {
  readonly bindAddress: string;
  readonly securePort: number;
  readonly certDir: string;
  readonly tlsCertFile?: string;
  readonly tlsPrivateKeyFile?: string;
  readonly storage: string;
  /** With none, the server takes it that it runs in a pod. */
  readonly kubeconfig?: string;
  readonly authenticationKubeconfig?: string;
  readonly authorizationKubeconfig?: string;
}
