import type { DeleteOptions, HubObject } from '../../machinery/meta/types.js';
import type { Kind, KindVersion } from '../../machinery/scheme/kind.js';
import type { WriteContext } from './resource.js';
import type { CommitCheck } from './source.js';
import type { WriteOptions } from './verbs.js';
import type { OtherVersions } from './versions/other-versions.js';
import type { DiscardedPart } from './write/discarded-part.js';
import type { Reinvocation } from './write/reinvocation.js';

/** A write that is up for admission. */
export interface AdmissionRequest<Hub extends HubObject = HubObject> extends WriteContext<Hub> {
  readonly operation: 'CREATE' | 'UPDATE' | 'DELETE';
  readonly kind: Kind<Hub>;
  /** The version that the client wrote in. */
  readonly version: KindVersion<Hub>;
  /** The same kind under each of its other API groups, if it has any. */
  readonly aliases?: readonly Kind<Hub>[];
  readonly namespace: string;
  /** Empty while a generated name is still to be chosen. */
  readonly name: string;
  /** Undefined on a delete. */
  readonly object: Hub | undefined;
  readonly dryRun: boolean;
  readonly options: WriteOptions | DeleteOptions;
  /** The kind's size limit on this server. */
  readonly maxObjectBytes: number;
  /** Adds to the request's audit events, if it has any. */
  readonly annotate: (key: string, value: string) => void;
  /** For a rule that racing writes must not get round. The check refuses by throwing. */
  readonly checkAtCommit: (check: CommitCheck) => void;
  /** @internal Set for a CRD with several versions, whose objects here are in the request's version. */
  readonly otherVersions?: OtherVersions | undefined;
}

/** What the mutating phase is asked about. Its object may be an `Incomplete`, which only the cluster's rules are shown. */
export interface MutationRequest extends AdmissionRequest {
  /** Without it, there is one pass. */
  readonly reinvocation?: Reinvocation;
  /** Absent in the validating phase, which sees what will be stored. */
  readonly discarded?: DiscardedPart | undefined;
}

/** What the registry asks before it commits. Both steps refuse by throwing. */
export interface Admission {
  /** Gives a new object to go on with, or undefined for no change. */
  mutate(request: MutationRequest): Promise<HubObject | undefined>;
  validate(request: AdmissionRequest): Promise<void>;
}
