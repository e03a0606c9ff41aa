import { expect } from 'chai';
import { SendWindow } from '../../../src/apiserver/fairness/send-window.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';

const MIB = 1 << 20;

describe("the aggregator's send window", () => {
  let session, window;
  beforeEach(() => {
    session = { state: { remoteWindowSize: 1024 * MIB }, destroyed: false };
    window = new SendWindow(session);
  });
  afterEach(() => (session.destroyed = true));

  /** Gives what the first reply that is held back must wait for, and how many were sent before it. */
  function sendUnread(user, replies) {
    for (let sent = 0; sent < replies; sent++) {
      const recovery = window.sending({}, user, 4 * MIB);
      if (recovery) return { sent, recovery };
      session.state.remoteWindowSize -= 4 * MIB;
    }
    return { sent: replies };
  }
  const sendRead = (user, key = {}) => window.sending(key, user, 4 * MIB);

  it('holds back the user who leaves half of it unread, and not one who reads much', async () => {
    const list = {};
    for (let count = 0; count < 1000; count++) void sendRead('controller');
    sendUnread('noisy', 100);
    for (let count = 0; count < 1000; count++) void sendRead('controller', list);
    const { sent, recovery } = sendUnread('noisy', 200);
    expect([sent, window.holdsBack('noisy'), sendRead('controller')]).to.deep.equal([29, true, undefined]);

    session.state.remoteWindowSize = 1024 * MIB;
    await Promise.all([recovery, eventually(() => expect(window.holdsBack('noisy')).to.equal(false))]);
  });

  it('leaves something for the rest when a second user does the same', () => {
    const sent = ['first', 'second'].map((user) => sendUnread(user, 300).sent);
    expect([sent, session.state.remoteWindowSize / MIB]).to.deep.equal([[129, 64], 252]);
  });

  it('blames nobody whose replies are too few to hold what is missing', () => {
    void sendRead('quiet');
    session.state.remoteWindowSize = 100 * MIB;
    expect(sendRead('quiet')).to.equal(undefined);
  });
});
