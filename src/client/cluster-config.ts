import type { Credentials } from './credentials.js';

/** Where a cluster is, and how to get in. */
export interface ClusterConfig {
  readonly server: URL;
  /** The name to expect in the server's certificate, if not the URL's. */
  readonly serverName?: string;
  readonly skipTlsVerify?: boolean;
  readonly readCredentials: () => Promise<Credentials>;
  /** How long `readCredentials` may take. 30 s by default. */
  readonly credentialsTimeoutMs?: number;
  /** Hears each warning that comes with an answer. */
  readonly onWarning?: (warning: string) => void;
  /** Its part before any slash is the field manager of a write that names none. */
  readonly userAgent?: string;
  /** Whom to act as. */
  readonly impersonate?: { readonly user: string; readonly uid?: string; readonly groups?: readonly string[] };
}
