import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import {
  defineAuthenticationWebhook,
  defineAuthorizationWebhook,
  runCommandLine,
  textFlag,
} from '../../apiserver/index.js';

const guestList = textFlag('--guest-list', 'a file with a line for each guest: the SHA-256 of a token, and a name');

/** The file is read each time, so removing a line shuts that guest out. */
const guests = defineAuthenticationWebhook(async (token, { flag }) => {
  const digest = createHash('sha256').update(token).digest('hex');
  const lines = (await readFile(flag(guestList), 'utf8')).split('\n').map((line) => line.trim().split(/\s+/));
  const name = lines.find(([first]) => first === digest)?.[1];
  return name === undefined ? undefined : { username: `guest:${name}`, groups: ['guests'] };
});

/** RBAC can neither deny, nor grant by a pattern. */
const guestRooms = defineAuthorizationWebhook(({ user, namespace, group, resource }, { refuse }) => {
  if (!user.groups.includes('guests') || group !== '') return undefined;
  if (resource === 'secrets') throw refuse('guests may not touch secrets');
  return resource === 'configmaps' && namespace === user.username.replace(':', '-') ? 'allow' : undefined;
});

await runCommandLine({
  name: 'guests',
  version: '0.0.0',
  resources: [],
  webhooks: [guests, guestRooms],
  flags: [guestList],
});
