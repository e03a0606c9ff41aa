const KIB = 1 << 10;
const MIB = 1 << 20;

/** What one connection may use. */
export interface ConnectionLimits {
  readonly maxStreams: number;
  readonly maxHeaderBytes: number;
  readonly maxHeaderPairs: number;
  /** What HTTP/2 may buffer before it refuses new streams. */
  readonly maxSessionMegabytes: number;
  /** Request bytes that may be on their way, for one stream and for all. */
  readonly streamWindowBytes: number;
  readonly connectionWindowBytes: number;
  /** Streams that may be cancelled at once, and each second after that. Node 20 is fixed at 1,000 and 33. */
  readonly resetBurst: number;
  readonly resetsPerSecond: number;
  /** How long it may go with no request in progress. A request's headers must arrive within that time too. */
  readonly idleMs: number;
}

export interface ListenerLimits {
  /** All users of the aggregator share its connection, so whatever limit one of them met would fail the rest. */
  readonly frontProxy: ConnectionLimits;
  /** Anyone can open one of these. */
  readonly direct: ConnectionLimits;
  /** One more evicts an old one, so that a flood cannot lock out the kubelet's probes. */
  readonly maxDirectConnections: number;
  /** Sockets that have yet to finish their TLS handshake. One more evicts the oldest. */
  readonly maxHandshakes: number;
  readonly handshakeMs: number;
  /** How often each connection is looked over. */
  readonly checkIntervalMs: number;
  /** A peer that has not answered one ping by the next is gone. */
  readonly pingIntervalMs: number;
  /** What must be left of a large send window. See `Http2Health`. */
  readonly minSendWindowBytes: number;
  /** How long the front proxy's connection gets to fill or fall silent before it closes. See `Handover`. */
  readonly handoverMs: number;
  /** How long open requests get to finish when the listener closes, unless its caller says. */
  readonly closeMs: number;
}

export const LISTENER_LIMITS: ListenerLimits = {
  frontProxy: {
    // At a lower limit the aggregator dials a connection for each waiting request, and drops most of them.
    maxStreams: 100_000,
    // Kubernetes' own limit. Each of a user's groups is a header.
    maxHeaderBytes: MIB,
    maxHeaderPairs: 10_000,
    // In effect none, or a few stalled readers would fail every new request. Back-pressure bounds the memory.
    maxSessionMegabytes: 100_000,
    streamWindowBytes: MIB,
    connectionWindowBytes: 16 * MIB,
    // A controller that exits cancels all its watches at once.
    resetBurst: 100_000,
    resetsPerSecond: 100_000,
    // The aggregator reuses a connection for 90 s, and a write that meets our close fails.
    idleMs: 120_000,
  },
  direct: {
    // Go's default. Its clients open another connection beyond it.
    maxStreams: 250,
    maxHeaderBytes: 64 * KIB,
    maxHeaderPairs: 1000,
    maxSessionMegabytes: 32,
    streamWindowBytes: 256 * KIB,
    connectionWindowBytes: MIB,
    resetBurst: 1000,
    resetsPerSecond: 33,
    // Just past the 90 s for which client-go reuses a connection.
    idleMs: 95_000,
  },
  maxDirectConnections: 1000,
  maxHandshakes: 1000,
  handshakeMs: 10_000,
  checkIntervalMs: 1000,
  pingIntervalMs: 30_000,
  minSendWindowBytes: 64 * MIB,
  handoverMs: 1000,
  closeMs: 5000,
};
