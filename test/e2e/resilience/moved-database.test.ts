import { expect } from 'chai';
import { storeOk, usePlaces } from '../../apiserver/commands/store/support.js';
import { postgres, usePostgres } from '../../support/postgres.js';
import { freshStoreRecord } from '../support/cluster.js';
import { eventually, freshNamespace, plane } from '../support/index.js';
import { newShelf, shelvesIn } from './api.js';
import { SERVICE, useOwnServers } from './own-servers.js';

describe('an exact copy of the recorded PostgreSQL database, at another address', function () {
  this.timeout(240_000);
  const start = useOwnServers();
  usePostgres();
  const { path } = usePlaces();

  it('passes for a backup and for a server, however short its history, and replaces the original', async () => {
    const [original, record] = [await postgres.createDatabase(), await freshStoreRecord(SERVICE.namespace)];
    const shelves = shelvesIn(await freshNamespace());
    const flagsFor = (url) => [`--storage=${url}`, `--store-record=${record}`];
    const backUp = (url) => storeOk(['backup', path(), ...flagsFor(url), `--kubeconfig=${plane.admin.kubeconfig}`]);
    const first = await start('first', { args: flagsFor(original) });
    await first.client.requestOk(shelves, { body: newShelf });
    await first.daemon.stop();
    const [copy, name] = [`${original}_copy`, new URL(original).pathname.slice(1)];
    await postgres.query(`CREATE DATABASE ${name}_copy TEMPLATE ${name}`);
    const [{ revision }] = await postgres.query('SELECT revision FROM apiserver_head', copy);

    expect(await backUp(copy)).to.include('Backed up 1 object');
    const second = await start('second', { args: [...flagsFor(copy), '--storage-history=0s'] });
    const oldLog = () => postgres.query(`SELECT FROM apiserver_log WHERE revision <= ${revision}`, copy);
    await eventually(async () => expect(await oldLog()).to.have.length(0), { timeoutMs: 60_000 });
    expect((await second.client.requestOk(shelves)).items).to.have.length(1);
    expect(await backUp(copy)).to.include('Backed up 1 object');
    expect(await backUp(original).catch(String)).to.include('does not show the recorded commit');
  });
});
