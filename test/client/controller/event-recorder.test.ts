import { expect } from 'chai';
import { ApiError, EventRecorder } from '../../../src/client/index.js';
import { recordingLogger } from '../fake-cluster.js';
import { manualClock } from './manual-clock.js';

const SHELF = {
  apiVersion: 'library.example.com/v1',
  kind: 'Shelf',
  metadata: { name: 'a', namespace: 'n', uid: '1' },
};

describe('EventRecorder', () => {
  let clock, log, recorder, calls, failures;
  beforeEach(() => {
    [clock, log, calls, failures] = [manualClock(), recordingLogger(), [], []];
    function send(call) {
      calls.push(call);
      return failures.length > 0 ? Promise.reject(new ApiError(failures.shift(), '')) : Promise.resolve({});
    }
    recorder = new EventRecorder({ client: { send }, component: 'sorter', log, clock });
  });

  async function record(message) {
    recorder.record(SHELF, { type: 'Normal', reason: 'Sorted', message });
    await clock.advance(60_000);
  }
  const sent = () => calls.map(({ method, body }) => `${method} ${body.message} x${body.count}`);

  it('counts a repeat in the same Event, and creates that again if it has expired', async () => {
    await record('done');
    await record('done');
    failures = [404];
    await record('done');
    expect(sent()).to.deep.equal(['POST done x1', 'PATCH done x2', 'PATCH done x3', 'POST done x3']);
  });

  it('combines the messages after the tenth', async () => {
    for (let count = 1; count <= 12; count++) await record(`m${count}`);
    expect(sent().slice(9)).to.deep.equal([
      'POST m10 x1',
      'POST (combined from similar events): m11 x1',
      'PATCH (combined from similar events): m12 x2',
    ]);
  });

  it('outlasts an outage, and gives up on a refusal', async () => {
    failures = [503, 429, 403];
    await record('done');
    expect([calls.length, log.lines]).to.deep.equal([3, ['warn: cannot record an event']]);
  });

  it('drops what comes while 1,000 are unsent, and says so', async () => {
    for (let uid = 0; uid < 1005; uid++) {
      recorder.record({ metadata: { name: 'a', uid: String(uid) } }, { type: 'Normal', reason: 'R', message: '' });
    }
    await recorder.close();
    expect([calls.length, log.lines]).to.deep.equal([1000, ['warn: dropped events that came too fast']]);
  });
});
