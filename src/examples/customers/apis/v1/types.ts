import type { Int32, VersionedObject } from '../../../../apiserver/index.js';

export interface Customer extends VersionedObject {
  spec: CustomerSpec;
}

export interface CustomerSpec {
  email: string;
  plan?: 'Free' | 'Team' | 'Enterprise';
  seats?: Int32;
}
