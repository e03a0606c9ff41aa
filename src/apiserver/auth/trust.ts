import type { X509Certificate } from 'node:crypto';
import type { Socket } from 'node:net';
import { nextValidityChangeMs, presentedChain } from '../../client/connection/certificate-chain.js';
import type { AuthenticationConfig } from '../cluster/authentication-config.js';
import { verifyPeer, type Peer } from './client-certificate.js';

/** It holds for as long as the configuration is the current one and no certificate starts or ends. */
interface Verdict {
  readonly chain: readonly X509Certificate[];
  readonly peer: Peer;
  readonly config: AuthenticationConfig | undefined;
  readonly untilMs: number;
}

/** The CAs that the cluster trusts now, and what they make of each connection. It starts by trusting nobody. */
export class Trust {
  readonly #nowMs: () => number;
  readonly #verdicts = new WeakMap<Socket, Verdict>();
  readonly #listeners = new Set<() => void>();
  #config: AuthenticationConfig | undefined;

  constructor(nowMs = Date.now) {
    this.#nowMs = nowMs;
  }

  get isLoaded(): boolean {
    return this.#config !== undefined;
  }

  /** Takes effect with the next request, on open connections too. */
  update(config: AuthenticationConfig): void {
    this.#config = config;
    for (const listener of this.#listeners) listener();
  }

  /** Returns the function that ends the subscription. */
  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  isFrontProxy(socket: Socket): boolean {
    return this.peerOf(socket).identityHeaders !== undefined;
  }

  /** On every request's path: as a rule it costs one look-up and one look at the clock. */
  peerOf(socket: Socket): Peer {
    const config = this.#config;
    const nowMs = this.#nowMs();
    const known = this.#verdicts.get(socket);
    if (known !== undefined && known.config === config && nowMs < known.untilMs) return known.peer;

    const chain = known?.chain ?? presentedChain(socket);
    const peer = verifyPeer(chain, config, nowMs);
    const cas = config && chain.length > 0 ? [...config.clientCas, ...config.frontProxyCas] : [];
    this.#verdicts.set(socket, { chain, peer, config, untilMs: nextValidityChangeMs([...chain, ...cas], nowMs) });
    return peer;
  }
}
