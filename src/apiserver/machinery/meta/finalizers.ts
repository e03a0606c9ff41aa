/** The garbage collector removes it once the object's dependents no longer point at it. */
export const ORPHAN_FINALIZER = 'orphan';
/** The garbage collector removes it once the object's blocking dependents are gone. */
export const FOREGROUND_FINALIZER = 'foregroundDeletion';

export const isCollectorFinalizer = (finalizer: string): boolean =>
  finalizer === ORPHAN_FINALIZER || finalizer === FOREGROUND_FINALIZER;
