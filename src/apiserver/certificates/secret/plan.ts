import type { X509Certificate } from 'node:crypto';
import {
  expiryMs,
  includes,
  isSame,
  isComplete,
  type Leaf,
  type SecretContent,
  type ParsedKeyPair,
  type PartialContent,
} from './content.js';

const MINUTE_MS = 60_000;
const DAY_MS = 24 * 60 * MINUTE_MS;

export interface Lifetimes {
  readonly authorityMs: number;
  readonly renewAuthorityBeforeMs: number;
  readonly leafMs: number;
  readonly renewLeafBeforeMs: number;
  /** From a CA's publication to its first use: time for every kube-apiserver to hear of it. */
  readonly settleMs: number;
  /** From a switch of certificate to the removal of the old CA: time for every other server to switch too. */
  readonly overlapMs: number;
}

/** A CA is replaced while it can still outlive any certificate, and both with months left to notice a failure. */
export const LIFETIMES: Lifetimes = {
  authorityMs: 3650 * DAY_MS,
  renewAuthorityBeforeMs: 730 * DAY_MS,
  leafMs: 365 * DAY_MS,
  renewLeafBeforeMs: 120 * DAY_MS,
  settleMs: 5 * MINUTE_MS,
  overlapMs: 60 * MINUTE_MS,
};

/** What one server knows. Waits are measured on its own clock, so a restart can only lengthen them. */
export interface ObservedState {
  readonly nowMs: number;
  readonly lifetimes: Lifetimes;
  /** The name by which the aggregator checks the certificate. */
  readonly host: string;
  /** The last complete content of the Secret. */
  readonly remembered: SecretContent | undefined;
  readonly serving: { readonly leaf: Leaf; readonly sinceMs: number } | undefined;
  /** The CAs in any APIService. */
  readonly published: readonly X509Certificate[];
  /** Since when a CA has been in every APIService, by its SHA-256 fingerprint. */
  readonly trustedSinceMs: ReadonlyMap<string, number>;
}

/** What the Secret should hold. A new authority joins the bundle. */
export interface Plan {
  readonly bundle: readonly X509Certificate[];
  readonly authority: ParsedKeyPair | 'new';
  readonly leaf: Leaf | 'new';
}

export function planSecret(stored: PartialContent, state: ObservedState): Plan {
  const { nowMs, lifetimes, remembered } = state;
  const base = isComplete(stored) ? stored : (remembered ?? stored);
  const isFresh = base.authority && expiryMs(base.authority.certificate) - nowMs > lifetimes.renewAuthorityBeforeMs;
  const authority = isFresh ? base.authority : 'new';
  const leaf = base.leaf && !needsReplacing(base.leaf, authority, state) ? base.leaf : 'new';
  if (authority !== 'new' && leaf !== 'new' && isOverlapOver(leaf, authority, state)) {
    return { bundle: [authority.certificate], authority, leaf };
  }
  return { bundle: casInUse(base, state), authority, leaf };
}

/** Whether to serve the Secret's certificate from now on. */
export function shouldSwitchTo(leaf: Leaf, state: ObservedState): boolean {
  const current = state.serving?.leaf;
  if (current === undefined) return true;
  if (isSame(current.certificate, leaf.certificate)) return false;
  if (!isUsable(current, state)) return true;
  const hasBegun = Date.parse(leaf.certificate.validFrom) <= state.nowMs;
  return hasBegun && (isSame(current.issuer, leaf.issuer) || hasSettled(leaf.issuer, state));
}

function needsReplacing(leaf: Leaf, authority: Plan['authority'], state: ObservedState): boolean {
  if (!isUsable(leaf, state)) return true;
  if (authority === 'new') return false;
  if (!isSame(leaf.issuer, authority.certificate)) return hasSettled(authority.certificate, state);
  return expiryMs(leaf.certificate) - state.nowMs <= state.lifetimes.renewLeafBeforeMs;
}

function isOverlapOver(leaf: Leaf, authority: ParsedKeyPair, { serving, nowMs, lifetimes }: ObservedState): boolean {
  if (serving === undefined || !isSame(serving.leaf.certificate, leaf.certificate)) return false;
  return isSame(leaf.issuer, authority.certificate) && nowMs - serving.sinceMs >= lifetimes.overlapMs;
}

function casInUse(base: PartialContent, { serving, published, nowMs }: ObservedState): X509Certificate[] {
  // With the Secret lost, only the APIServices tell what the other servers may be serving under.
  const all = [...base.bundle, ...(isComplete(base) ? [] : published), ...(serving ? [serving.leaf.issuer] : [])];
  return all.filter((ca, index) => expiryMs(ca) > nowMs && !includes(all.slice(0, index), ca));
}

const isUsable = ({ certificate, issuer }: Leaf, { host, nowMs }: ObservedState): boolean =>
  certificate.checkHost(host) !== undefined && Math.min(expiryMs(certificate), expiryMs(issuer)) > nowMs;

const hasSettled = (ca: X509Certificate, { trustedSinceMs, nowMs, lifetimes }: ObservedState): boolean =>
  nowMs - (trustedSinceMs.get(ca.fingerprint256) ?? Infinity) >= lifetimes.settleMs;
