import { internalError, StatusError, tooManyRequests } from '../../machinery/errors/status.js';
import type { ErrorHandler, Exchange, Filter } from '../endpoints/exchange.js';
import { asStatusError } from '../endpoints/response/send-error.js';
import type { Auditor } from './open-auditor.js';
import { treatmentOf } from './policy.js';
import { RequestAudit } from './request-audit.js';

/** Records a request as the policy says. It goes by who authenticated, so it comes before impersonation. */
export const audit =
  (auditor: Auditor, onRejected: () => void): Filter =>
  (exchange) => {
    const treatment = treatmentOf(auditor.policy, exchange.info, exchange.user);
    if (treatment === undefined) return undefined;
    if (!auditor.admit()) {
      // Probes, discovery and metrics reveal no object, and are needed most when the log is in trouble.
      if (exchange.info.kind !== 'resource') return undefined;
      throw tooManyRequests('the audit log does not keep up, please try again later');
    }
    const recorder = new RequestAudit(auditor, treatment, exchange, exchange.user);
    exchange.recorder = recorder;
    const delivered = recorder.received();
    exchange.onClose(() => recorder.finish());
    return delivered?.then((hasArrived) => {
      if (hasArrived || !auditor.isStrict) return;
      onRejected();
      throw internalError('failed to store audit event');
    });
  };

/** A request that `authenticate` refuses never reaches `audit`. As in Kubernetes, it gets one event. */
export function auditingFailures(auditor: Auditor, authenticate: Filter): Filter {
  function recordAndRethrow(exchange: Exchange, error: unknown): never {
    const treatment = treatmentOf(auditor.policy, exchange.info, undefined);
    if (treatment !== undefined && error instanceof StatusError && auditor.admit()) {
      const recorder = new RequestAudit(auditor, treatment, exchange, undefined);
      recorder.responseStatus(error.status);
      void recorder.emit('ResponseStarted', error.code);
    }
    throw error;
  }
  return (exchange) => {
    try {
      const pending = authenticate(exchange);
      return pending instanceof Promise
        ? pending.catch((error: unknown) => recordAndRethrow(exchange, error))
        : pending;
    } catch (error) {
      return recordAndRethrow(exchange, error);
    }
  };
}

/** A request that fails on a bug ends in the Panic stage. */
export const auditPanic: ErrorHandler = ({ recorder, signal }, error) => {
  if (recorder instanceof RequestAudit && !signal.aborted && !(error instanceof StatusError)) {
    recorder.panicked(asStatusError(error).status);
  }
};
